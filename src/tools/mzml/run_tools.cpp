// summarize_run, compare_runs and validate_file.
#include "base/reasons.h"
#include "base/text.h"
#include "mzml/index/summary.h"
#include "mzml/metadata/header_sections.h"
#include "mzml/validator/validator.h"
#include "tools/mzml/common.h"

namespace labport::tools {
namespace {

struct SummarizeArgs {
  Arg<std::string> file = file_arg();
  RevisionArg expected_revision = revision_arg();
};

Result<FileResult<mzml::RunSummary>> summarize_run(MzmlTools& tools, const SummarizeArgs& args,
                                                   Call& call) {
  const SourceFile file = TRY(open_run(tools, args.file, args.expected_revision));
  const auto read = [&](const mzml::RunIndex& index, Caveats& caveats) -> Result<mzml::RunSummary> {
    mzml::RunSummary summary = TRY(mzml::summarize(index, call.work()));
    cut_oversized(summary, page_bytes(tools, call), "load_runs gives a row for every spectrum.",
                  call, caveats);
    return summary;
  };
  return read_index_result<mzml::RunSummary>(tools, file, call.work(), read);
}

struct CompareArgs {
  Arg<std::vector<std::string>> files{"mzML paths under the data root.", {.min = 2, .max = 8}};
};

struct ComparedFile {
  std::string file;
  std::string revision;
};

struct Compared {
  Inline<mzml::RunSummary> summary;
  std::vector<mzml::ElementTree> instruments;
};

struct Comparison {
  std::vector<ComparedFile> files;
  std::map<std::string, std::vector<json::value>> differences;  // One value for each file.
  std::string_view scope = "Recorded metadata only: equal metadata does not mean equal signal.";
  Omittable<bool> truncated;
  Omittable<std::vector<std::string>> warnings;
};

Result<std::vector<SourceFile>> open_distinct(MzmlTools& tools,
                                              const std::vector<std::string>& paths) {
  std::vector<SourceFile> files;
  for (const std::string& path : paths) {
    SourceFile file = TRY(tools.repository.open(path));
    if (std::ranges::contains(files, file.name(), &SourceFile::name)) {
      return fail(kInvalidArguments, "files names {} twice.", quote(file.name()));
    }
    files.push_back(std::move(file));
  }
  return files;
}

// Cuts the values of one key to `bytes` in all. Lists first lose the leading entries that every run
// shares, so that what is left shows the difference. Returns whether anything was left out.
bool cut_difference(std::vector<json::value>& values, std::size_t bytes) {
  if (runtime::json_bytes(values) <= bytes) return false;
  if (std::ranges::all_of(values, &json::value::is_array)) {
    const json::array& first = values.front().get_array();
    std::ptrdiff_t shared = std::ssize(first);
    for (const json::value& other : values) {
      shared =
          std::min(shared, std::ranges::mismatch(first, other.get_array()).in1 - first.begin());
    }
    for (json::value& value : values) {
      json::array& list = value.get_array();
      list.erase(list.begin(), list.begin() + shared);
    }
  }
  for (json::value& value : values) std::ignore = runtime::cut_to_fit(value, bytes / values.size());
  return true;
}

// Cuts the largest differences until all of them fit in `bytes`.
void fit_differences(Comparison& comparison, std::size_t bytes, Caveats& caveats) {
  std::vector<std::pair<std::size_t, std::string>> by_size;
  by_size.reserve(comparison.differences.size());
  for (const auto& [key, values] : comparison.differences) {
    by_size.emplace_back(runtime::json_bytes(values), key);
  }
  std::ranges::sort(by_size);
  // Each key gets an equal share of what the smaller ones have left.
  for (std::size_t left = by_size.size(); const auto& [size, key] : by_size) {
    std::vector<json::value>& values = comparison.differences[key];
    if (cut_difference(values, bytes / left--)) {
      comparison.truncated = true;
      caveats.warn(
          fmt::format("`{}` was cut to fit, and a list there begins where the runs first differ. "
                      "{} gives it whole for each run.",
                      key, key == "instruments" ? "get_metadata" : "summarize_run"));
    }
    bytes -= std::min(bytes, runtime::json_bytes(values));
  }
}

Result<Comparison> compare_runs(MzmlTools& tools, const CompareArgs& args, Call& call) {
  const std::vector<SourceFile> files = TRY(open_distinct(tools, *args.files));
  Comparison comparison;
  Caveats caveats;
  for (const SourceFile& file : files) {
    const auto index = TRY(tools.repository.index(file, call.work().silent()));
    const json::value run = to_json(
        Compared{.summary = {TRY(mzml::summarize(*index, call.work()))},
                 .instruments = mzml::HeaderSections(index->header().outline).instruments()});
    for (const auto& entry : run.as_object()) {
      comparison.differences[entry.key()].push_back(entry.value());
    }
    caveats.append(index->caveats(), file.name());
    if (run.at("isolation_windows_truncated").as_bool()) {
      caveats.add(
          {.subject = file.name(), .text = "Only its first 100 isolation windows were compared."});
    }
    comparison.files.push_back({.file = file.name(), .revision = file.stamp().revision()});
    call.work().report(
        {.stage = "comparing files", .done = comparison.files.size(), .total = files.size()});
  }
  for (const SourceFile& file : files) TRY(file.check_unchanged());
  std::erase_if(comparison.differences, [](const auto& entry) {
    return std::ranges::adjacent_find(entry.second, std::not_equal_to()) == entry.second.end();
  });
  if (call.result_budget()) fit_differences(comparison, page_bytes(tools, call), caveats);
  comparison.warnings = unless_empty(caveats.warnings());
  return comparison;
}

constexpr std::int64_t kUsualIssuesAPage = 100;

struct ValidateArgs {
  Arg<std::string> file = file_arg();
  Arg<bool> decode_binary{"Also decode every array and check its length.", false};
  Arg<bool> check_index{"Also check the offsets in the file's own index.", false};
  Arg<std::int64_t> issue_limit{
      "Most issues to list; all are counted.", kUsualIssuesAPage, {.min = 1, .max = 1000}};
  Arg<std::int64_t> start_index{"Issues to skip.", 0, {.min = 0}};
};

struct ValidationPage {
  Inline<mzml::ValidationResult> validation;
  Inline<std::optional<NextPage>> next;
};

Result<FileResult<ValidationPage>> validate_file(MzmlTools& tools, const ValidateArgs& args,
                                                 Call& call) {
  const SourceFile file = TRY(tools.repository.open(*args.file));
  const std::size_t first = as_size(args.start_index);
  const mzml::ValidationRequest request{.decode_binary = *args.decode_binary,
                                        .check_index = *args.check_index,
                                        .issue_limit = first + as_size(args.issue_limit)};
  const auto read = [&](Caveats& caveats) -> Result<ValidationPage> {
    mzml::ValidationResult found =
        TRY(mzml::validate(file, request, tools.repository.options(), call.work()));
    if (request.check_index && !found.check_index) {
      caveats.warn("The offsets of a UTF-16 file cannot be checked.");
    }
    std::vector<mzml::Issue>& issues = found.issues;
    issues.erase(issues.begin(), issues.begin() + std::min(*args.start_index, std::ssize(issues)));
    const bool limit_raised = *args.issue_limit > kUsualIssuesAPage;
    const std::size_t bytes = page_bytes(tools, call, limit_raised);
    runtime::keep_items_that_fit(issues, bytes);
    if (!issues.empty() && !limit_raised) {
      cut_oversized(issues.front(), bytes, "An issue_limit above 100 gives them whole.", call,
                    caveats);
    }
    found.issues_truncated = issues.size() < found.issue_count;
    const PageRange range(first, issues.size(), found.issue_count);
    ValidationPage page{.validation = {std::move(found)}};
    if (call.result_budget()) page.next.fields = NextPage{range.next_index()};
    return page;
  };
  FileResult<ValidationPage> result = TRY(read_file_result<ValidationPage>(file, read));
  if (call.result_budget() && !result.data.validation.fields.complete) result.incomplete = true;
  return result;
}

}  // namespace

void add_run_tools(MzmlTools& tools) {
  add_tool(tools,
           {.name = "summarize_run",
            .description = "Inventory a run: spectra by MS level and polarity, time range, gaps "
                           "and isolation windows. Use it before find_spectra.",
            .background = true},
           summarize_run);
  add_tool(tools,
           {.name = "compare_runs",
            .description = "List exactly how the inventories and instruments of 2 to 8 runs "
                           "differ. It compares no signal.",
            .background = true},
           compare_runs);
  add_tool(tools,
           {.name = "validate_file",
            .description = "Check a run's XML, counts, ids and references, and optionally its "
                           "arrays and index. Use it after an error.",
            .background = true},
           validate_file);
}

}  // namespace labport::tools
