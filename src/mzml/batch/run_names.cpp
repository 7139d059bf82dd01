#include "mzml/batch/run_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.h"

namespace labport::mzml {
namespace {

using Endings = std::span<const std::string_view>;

constexpr auto kPackedEndings = std::to_array<std::string_view>({".gz", ".igz"});
constexpr auto kMzmlEndings = std::to_array<std::string_view>({".mzml"});
// A converter may leave one of these ahead of .mzML.
constexpr auto kSourceEndings =
    std::to_array<std::string_view>({".raw", ".d", ".wiff", ".wiff2", ".lcd", ".mzxml"});
constexpr auto kOtherFileEndings = std::to_array<std::string_view>(
    {".raw", ".wiff", ".wiff2", ".lcd", ".qgd", ".t2d", ".uimf", ".mbi", ".cdf", ".mzxml",
     ".mzdata", ".mzmlb", ".mz5", ".mzpeak", ".imzml", ".mgf", ".ms1", ".ms2"});
// Waters, Agilent and Bruker keep a run as a directory.
constexpr auto kRunDirectoryEndings = std::to_array<std::string_view>({".raw", ".d"});

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view folder_part(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

// Returns whether `name` had one of the endings, in any case.
bool remove_ending(std::string_view& name, Endings endings) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return false;
  if (!std::ranges::contains(endings, to_lower(name.substr(dot)))) return false;
  name = name.substr(0, dot);
  return true;
}

}  // namespace

std::string_view run_name_of(std::string_view path) {
  std::string_view name = last_part(path);
  remove_ending(name, kPackedEndings);
  remove_ending(name, kMzmlEndings);
  remove_ending(name, kSourceEndings);
  return name;
}

std::optional<std::string_view> other_format_run_name(std::string_view path, bool is_directory) {
  std::string_view name = last_part(path);
  if (!is_directory) remove_ending(name, kPackedEndings);
  if (!remove_ending(name, is_directory ? Endings(kRunDirectoryEndings) : kOtherFileEndings)) {
    return std::nullopt;
  }
  remove_ending(name, kSourceEndings);
  return name;
}

std::vector<std::string> unconverted_runs(std::span<const OtherFormatRun> others,
                                          std::span<const std::string> mzml_files) {
  using FoldersByName = std::map<std::string, std::set<std::string_view>>;
  FoldersByName conversions;
  for (const std::string& file : mzml_files) {
    conversions[to_lower(run_name_of(file))].insert(folder_part(file));
  }
  FoldersByName sources;
  for (const auto& [path, name] : others) sources[to_lower(name)].insert(folder_part(path));

  std::vector<std::string> unconverted;
  for (const OtherFormatRun& other : others) {
    const std::string name = to_lower(other.run_name);
    const auto is_converted = [&](const FoldersByName::value_type& conversion) {
      return std::ranges::any_of(conversion.second, [&](std::string_view folder) {
        return folder == folder_part(other.path) || !sources.at(name).contains(folder);
      });
    };
    const auto same = conversions.find(name);
    if (same != conversions.end() && is_converted(*same)) continue;
    // msconvert names each sample of a SCIEX file NAME-SAMPLE.mzML.
    const auto sample = conversions.lower_bound(name + '-');
    if (to_lower(last_part(other.path)).contains(".wiff") && sample != conversions.end() &&
        sample->first.starts_with(name + '-') && is_converted(*sample)) {
      continue;
    }
    unconverted.push_back(other.path);
  }
  return unconverted;
}

}  // namespace labport::mzml
