#include <algorithm>
#include <deque>

#include "base/text.h"
#include "mzml/batch/batch.h"
#include "mzml/batch/run_names.h"

namespace labport::mzml {
namespace {

struct DirectoryContents {
  std::vector<std::string> runs;  // These two hold only names that match the pattern.
  std::vector<OtherFormatRun> others;
  std::vector<std::string> mzml_files;  // Whatever their names.
  std::vector<RootedPath> directories;
  std::size_t entry_count = 0;
};

// Whether the pattern takes a run in another format, or would once it was converted.
bool would_match(const std::string& pattern, const std::string& name, const std::string& run_name) {
  return glob_matches(pattern, name) || glob_matches(pattern, run_name + ".mzML") ||
         glob_matches(pattern, run_name + ".mzML.gz");
}

Result<DirectoryContents> contents_of(const DataRoot& root, const RootedPath& directory,
                                      const std::string& pattern) {
  const std::vector<DirectoryEntry> entries = TRY(root.list(directory));
  DirectoryContents contents{.entry_count = entries.size()};
  // A vendor's directory is one run, whatever files it holds.
  const bool is_inside_run = std::ranges::any_of(
      fs::path(directory.relative),
      [](const auto& part) { return other_format_run_name(part.native(), true).has_value(); });
  for (const DirectoryEntry& entry : entries) {
    const std::string name = fs::path(entry.relative).filename();
    // Such as the ._run.mzML that macOS leaves beside each file on a shared drive.
    if (name.starts_with('.')) continue;
    if (entry.is_directory) {
      if (entry.relative == entry.target.relative) contents.directories.push_back(entry.target);
    } else if (has_mzml_suffix(entry.target.relative)) {
      contents.mzml_files.push_back(entry.relative);
      if (glob_matches(pattern, name)) contents.runs.push_back(entry.relative);
      continue;
    }
    const auto run_name = other_format_run_name(name, entry.is_directory);
    if (run_name && !is_inside_run && would_match(pattern, name, std::string(*run_name))) {
      contents.others.push_back({.path = entry.relative, .run_name = std::string(*run_name)});
    }
  }
  return contents;
}

// Empty if every run in another format has been converted.
std::string unconverted_warning(const DirectoryContents& found) {
  constexpr std::size_t kMostNamed = 20;
  const std::vector<std::string> paths = unconverted_runs(found.others, found.mzml_files);
  if (paths.empty()) return "";
  const std::size_t named = std::min(paths.size(), kMostNamed);
  return fmt::format(
      "Runs in other formats have no mzML file, and were not read. Convert them, as with "
      "msconvert: {}.",
      join_first(std::span(paths).first(named), paths.size()));
}

}  // namespace

Result<RunList> find_runs(const DataRoot& root, std::string_view directory,
                          const std::string& pattern, bool recursive, const Work& work) {
  // A look for runs that will not be read must stay cheap, even in a home directory.
  constexpr std::size_t kMostEntriesProbed = 10'000;
  if (pattern.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    return fail(kInvalidArguments, "pattern matches single names; put the path in directory.");
  }
  DirectoryContents found = TRY(contents_of(root, TRY(root.resolve(directory)), pattern));
  RunList runs{.files = std::move(found.runs)};
  std::deque pending(found.directories.begin(), found.directories.end());
  for (std::size_t seen = 0; !pending.empty() && (recursive || seen < kMostEntriesProbed);
       pending.pop_front()) {
    TRY(work.check());
    const std::string& name = pending.front().relative;
    const Result<DirectoryContents> contents = contents_of(root, pending.front(), pattern);
    seen += contents ? contents->entry_count : kMostEntriesProbed / 10;
    if (!contents) {
      if (recursive) {
        runs.caveats.add(
            {.severity = Severity::missing_rows,
             .kind = "directory_not_searched",
             .subject = name,
             .text = "The directory could not be searched. " + contents.error().message});
      }
      continue;
    }
    found.mzml_files.append_range(contents->mzml_files);
    if (recursive) {
      runs.files.append_range(contents->runs);
      found.others.append_range(contents->others);
    } else if (!contents->runs.empty()) {
      runs.caveats.add(
          {.subject = name, .text = "The runs there were not read. `recursive` reads them."});
    }
    for (const RootedPath& below : contents->directories) pending.push_back(below);
  }
  const std::string unconverted = unconverted_warning(found);
  if (runs.files.empty()) {
    return fail(kNoRuns, "No mzML file in {} matches {}.{}{}", quote(directory), quote(pattern),
                unconverted.empty() ? "" : " ", unconverted);
  }
  if (!unconverted.empty()) runs.caveats.warn(unconverted);
  std::ranges::sort(runs.files);
  return runs;
}

}  // namespace labport::mzml
