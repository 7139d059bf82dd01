#include "catalogue/embedded/study_files.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <sstream>

#include "base/text.h"
#include "catalogue/embedded/document_file.h"
#include "catalogue/reasons.h"

namespace labport::catalogue {
namespace {

// The `key: value` lines of a meta file or a case list.
class MetaFile {
 public:
  [[nodiscard]] static Result<MetaFile> read(const fs::path& path) {
    constexpr std::size_t kMostBytes = std::size_t{64} << 20U;
    const SourceFile file = TRY(open_catalogue_file(path));
    TRY(check_catalogue_size(file.name(), file.stamp().size, kMostBytes));
    std::string text = TRY(file.read_text(0, file.stamp().size));
    if (text.starts_with("\uFEFF")) text.erase(0, std::string_view("\uFEFF").size());
    std::ranges::replace(text, '\r', '\n');
    MetaFile meta;
    meta.path = path;
    for (const auto part : std::views::split(text, '\n')) {
      const std::string_view line(part);
      const std::size_t colon = line.find(':');
      if (colon < line.size())
        meta.values_.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
    return meta;
  }

  [[nodiscard]] std::string operator[](const std::string& key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? found->second : "";
  }

  fs::path path;

 private:
  std::map<std::string, std::string> values_;
};

// In order of name, without hidden files and editors' backups.
std::vector<fs::path> text_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = to_lower(entry.path().filename().native());
    if (!name.starts_with('.') && name.ends_with(".txt") && entry.is_regular_file(absent))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

struct DataKind {
  std::optional<fs::path> StudyFiles::* file;
  std::string_view key;  // With `value`, what its meta file says.
  std::string_view value;
  std::array<std::string_view, 2> usual_names;
};

constexpr std::array kDataKinds{
    DataKind{.file = &StudyFiles::patients,
             .key = "datatype",
             .value = "PATIENT_ATTRIBUTES",
             .usual_names = {"data_clinical_patient.txt", "data_bcr_clinical_data_patient.txt"}},
    DataKind{.file = &StudyFiles::samples,
             .key = "datatype",
             .value = "SAMPLE_ATTRIBUTES",
             .usual_names = {"data_clinical_sample.txt", "data_bcr_clinical_data_sample.txt"}},
    DataKind{.file = &StudyFiles::mutations,
             .key = "genetic_alteration_type",
             .value = "MUTATION_EXTENDED",
             .usual_names = {"data_mutations.txt", "data_mutations_extended.txt"}}};

Result<void> find_data_file(const DataKind& kind, const fs::path& folder,
                            const std::vector<MetaFile>& metas, StudyFiles& study) {
  std::vector<fs::path> named;
  std::error_code absent;
  for (const MetaFile& meta : metas) {
    if (meta[std::string(kind.key)] != kind.value) continue;
    const fs::path name = fs::path(meta["data_filename"]).lexically_normal();
    if (name.is_absolute() || name.native().starts_with("..") ||
        !fs::is_regular_file(folder / name, absent)) {
      return fail(kBadCatalogue, "{} names {}, which is not a file in the study's folder.",
                  quote(meta.path.filename().native()), quote(name.native()));
    }
    if (!std::ranges::contains(named, folder / name)) named.push_back(folder / name);
  }
  std::ranges::stable_partition(
      named, [&](const fs::path& path) { return path.filename() == kind.usual_names.front(); });
  for (const std::string_view name : kind.usual_names) {
    if (named.empty() && fs::is_regular_file(folder / name, absent)) named.push_back(folder / name);
  }
  if (named.empty()) return {};
  study.*kind.file = named.front();
  for (const fs::path& other : named | std::views::drop(1)) {
    study.caveats.add_missing_rows(
        fmt::format("{} is not read: a study has one file of its kind, here {}.",
                    other.filename().native(), named.front().filename().native()));
  }
  return {};
}

Result<std::optional<fs::path>> find_sequenced_list(const fs::path& folder) {
  const std::vector<fs::path> lists = text_files_in(folder / "case_lists");
  if (fs::path usual = folder / "case_lists" / "cases_sequenced.txt";
      std::ranges::contains(lists, usual))
    return usual;
  for (const fs::path& path : lists) {
    if (TRY(MetaFile::read(path))["stable_id"].ends_with("_sequenced")) return path;
  }
  return std::nullopt;
}

// A study can be read without this file, so its absence is no error.
std::optional<fs::path> find_panel_matrix(const fs::path& folder,
                                          const std::vector<MetaFile>& metas) {
  fs::path name = "data_gene_panel_matrix.txt";
  for (const MetaFile& meta : metas) {
    if (meta["datatype"] == "GENE_PANEL_MATRIX") name = fs::path(meta["data_filename"]).filename();
  }
  std::error_code absent;
  return fs::is_regular_file(folder / name, absent) ? std::optional(folder / name) : std::nullopt;
}

}  // namespace

Result<std::optional<StudyFiles>> StudyFiles::find(const fs::path& folder) {
  constexpr std::uintmax_t kLargestMetaFile = std::uintmax_t{1} << 20U;
  StudyFiles study;
  std::vector<MetaFile> metas;
  for (const fs::path& path : text_files_in(folder)) {
    if (!to_lower(path.filename().native()).starts_with("meta_") &&
        !to_lower(path.stem().native()).ends_with("_meta"))
      continue;
    // A table of metadata may be named as a meta file is.
    if (std::error_code absent; fs::file_size(path, absent) > kLargestMetaFile) continue;
    const MetaFile& meta = metas.emplace_back(TRY(MetaFile::read(path)));
    study.meta_files.push_back(path);
    if (!meta["type_of_cancer"].empty()) study.description = meta["name"];
  }
  for (const DataKind& kind : kDataKinds) TRY(find_data_file(kind, folder, metas, study));
  if (!study.patients && !study.samples) {
    if (study.description.empty()) return std::nullopt;
    return fail(
        kBadCatalogue,
        "The study has no clinical file of patients or samples, such as data_clinical_sample.txt.");
  }
  if (study.mutations && !study.samples) {
    return fail(
        kBadCatalogue,
        "The study has no clinical file of samples, which would tell whose mutations these are.");
  }
  if (study.mutations) {
    study.sequenced_list = TRY(find_sequenced_list(folder));
    study.panel_matrix = find_panel_matrix(folder, metas);
  }
  return study;
}

std::vector<fs::path> StudyFiles::paths() const {
  std::vector<fs::path> all;
  for (const auto& path : {patients, samples, mutations, sequenced_list, panel_matrix}) {
    if (path) all.push_back(*path);
  }
  all.append_range(meta_files);
  return all;
}

std::vector<std::string> split_ids(std::string_view text) {
  std::istringstream words{std::string(text)};
  return {std::istream_iterator<std::string>(words), {}};
}

Result<std::vector<std::string>> read_case_list(const fs::path& path) {
  return split_ids(TRY(MetaFile::read(path))["case_list_ids"]);
}

}  // namespace labport::catalogue
