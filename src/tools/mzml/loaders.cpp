// load_runs, load_peaks, load_ion_chromatograms and load_chromatograms.
#include <algorithm>

#include "base/reasons.h"
#include "mzml/batch/batch.h"
#include "tools/common/transaction.h"
#include "tools/mzml/common.h"
#include "tools/mzml/target_query.h"

namespace labport::tools {
namespace {

using workspace::Handle;

Arg<std::string> directory_arg() { return {"Under the data root.", "."}; }
Arg<std::string> pattern_arg() { return {"A case-sensitive glob.", "*", {.max = 256}}; }
Arg<bool> recursive_arg() { return {"Subfolders too.", false}; }

struct RunsArgs {
  Arg<std::string> directory = directory_arg();
  Arg<std::string> pattern = pattern_arg();
  Arg<bool> recursive = recursive_arg();
  NameArg name{"The tableName of the runs. The spectra's has _spectra after it."};
};

constexpr double kUsualPpm = 10;

using MzListArg = Arg<std::optional<std::vector<double>>>;
using PolarityArg = Arg<std::optional<mzml::Polarity>>;

MzListArg mz_list_arg() {
  return MzListArg("The m/z values to look for.", {.min = 1, .max = kMostTargets});
}
Arg<double> ppm_arg() {
  return {"Tolerance on either side of each.", kUsualPpm, {.min = 0, .max = 1e6}};
}
BoundArg tolerance_arg() { return BoundArg("In m/z, in place of ppm.", {.min = 0}); }
PolarityArg polarity_arg() { return PolarityArg("The default is both."); }
BoundArg earliest_arg() { return BoundArg("Earliest spectrum.", {.min = 0, .alias = "rt_min"}); }
BoundArg latest_arg() { return BoundArg("Latest spectrum.", {.min = 0, .alias = "rt_max"}); }

struct PeaksArgs {
  Arg<std::string> directory = directory_arg();
  Arg<std::string> pattern = pattern_arg();
  Arg<bool> recursive = recursive_arg();
  MzListArg mz = mz_list_arg();
  Arg<std::optional<std::vector<std::string>>> ids{"In place of mz: whole spectra, by id.",
                                                   {.min = 1}};
  Arg<std::optional<std::vector<std::int64_t>>> positions{"Or by position.", {.min = 1}};
  BoundArg mz_min{"In place of mz: the lowest peak.", {.min = 0}};
  BoundArg mz_max{"The highest.", {.min = 0}};
  Arg<double> ppm = ppm_arg();
  BoundArg tolerance_mz = tolerance_arg();
  Arg<std::optional<std::int64_t>> ms_level{"1 by default; any with ids or positions.", {.min = 1}};
  PolarityArg polarity = polarity_arg();
  BoundArg retention_time_min_seconds = earliest_arg();
  BoundArg retention_time_max_seconds = latest_arg();
  NameArg name = dataframe_name_arg();
};

struct IonChromatogramsArgs {
  Arg<std::string> directory = directory_arg();
  Arg<std::string> pattern = pattern_arg();
  Arg<bool> recursive = recursive_arg();
  MzListArg mz = mz_list_arg();
  Arg<std::optional<std::string>> targets{
      "In place of mz: SQL giving name, mz and optionally polarity."};
  Arg<double> ppm = ppm_arg();
  BoundArg tolerance_mz = tolerance_arg();
  Arg<std::int64_t> ms_level{"The level of the scans.", 1, {.min = 1}};
  PolarityArg polarity = polarity_arg();
  BoundArg retention_time_min_seconds = earliest_arg();
  BoundArg retention_time_max_seconds = latest_arg();
  NameArg name = dataframe_name_arg();
};

struct ChromatogramsArgs {
  Arg<std::string> directory = directory_arg();
  Arg<std::string> pattern = pattern_arg();
  Arg<bool> recursive = recursive_arg();
  Arg<std::optional<std::vector<std::string>>> ids{"Whole ids, such as TIC. The default is all.",
                                                   {.min = 1}};
  NameArg name = dataframe_name_arg();
};

struct BatchCounts {
  std::size_t file_count = 0;
  std::size_t failed_count = 0;
  Inline<CaveatKeys> caveats;
};

struct RunsResult {
  Handle runs;
  Handle spectra;
  Inline<BatchCounts> counts;
};

struct PointsResult {
  Handle dataframe;
  Inline<BatchCounts> counts;
  Omittable<std::string> speed_hint;
};

template <class Args>
Result<mzml::RunBatch> batch_of(MzmlTools& tools, const Args& args, const Call& call) {
  mzml::RunList runs = TRY(mzml::find_runs(tools.repository.root(), *args.directory, *args.pattern,
                                           *args.recursive, call.work()));
  return mzml::RunBatch{.repository = tools.repository,
                        .runs = std::move(runs),
                        .max_run_rows = tools.max_run_rows,
                        .work = call.work()};
}

Inline<BatchCounts> counts_of(const mzml::RunBatch& batch, const mzml::LoadedRuns& loaded) {
  return {{.file_count = batch.runs.files.size(),
           .failed_count = loaded.failed_count,
           .caveats = loaded.caveats.keys()}};
}

Result<RunsResult> load_runs(MzmlTools& tools, const RunsArgs& args, Call& call) {
  const mzml::RunBatch batch = TRY(batch_of(tools, args, call));
  workspace::Transaction& transaction = transaction_of(*tools.workspace, call);
  const auto runs = TRY(workspace::DataframeBuilder::begin(transaction, *args.name));
  const auto spectra = TRY(workspace::DataframeBuilder::begin(
      transaction, args.name->transform([](const auto& name) { return name + "_spectra"; })));
  const auto [loaded, of_runs, of_spectra] =
      TRY(mzml::tabulate_runs(batch, runs->rows(), spectra->rows()));
  const auto spectra_table = TRY(spectra->finish(of_spectra, {.inputs = loaded.inputs}));
  const auto runs_table = TRY(runs->finish(of_runs, {.inputs = loaded.inputs}));
  return RunsResult{.runs = transaction.handle_of(*runs_table),
                    .spectra = transaction.handle_of(*spectra_table),
                    .counts = counts_of(batch, loaded)};
}

// It is no warning, which would stay with rows that are the same either way.
Omittable<std::string> speed_hint_of(const MzmlTools& tools, const mzml::LoadedRuns& loaded) {
  constexpr std::uint64_t kSlowBytes = 100'000'000;
  if (loaded.unindexed_bytes < kSlowBytes || !tools.repository.disk_cache().is_on()) return {};
  return fmt::format(
      "This decoded {} MB of runs that have no peak index. `labport index --data DIR` builds those "
      "once, and a search for m/z values is then many times faster.",
      loaded.unindexed_bytes / 1'000'000);
}

using Tabulate = std::function<Result<mzml::LoadedRuns>(RowSink&)>;

// `sources` are the dataframes that the load read beside the runs.
Result<PointsResult> load_points(MzmlTools& tools, const mzml::RunBatch& batch, const NameArg& name,
                                 Call& call, const Tabulate& tabulate,
                                 std::vector<workspace::DataframePtr> sources = {}) {
  workspace::Transaction& transaction = transaction_of(*tools.workspace, call);
  const auto builder = TRY(workspace::DataframeBuilder::begin(transaction, *name));
  const mzml::LoadedRuns loaded = TRY(tabulate(builder->rows()));
  const auto table = TRY(
      builder->finish(loaded.caveats, {.inputs = loaded.inputs, .dataframes = std::move(sources)}));
  return PointsResult{.dataframe = transaction.handle_of(*table),
                      .counts = counts_of(batch, loaded),
                      .speed_hint = speed_hint_of(tools, loaded)};
}

template <class Args>
Result<mzml::SpectrumFilter> scan_filter_of(const Args& args) {
  mzml::SpectrumFilter filter{.ms_level = *args.ms_level, .polarity = *args.polarity};
  const mzml::Bounds times =
      TRY(bounds_of(args.retention_time_min_seconds, args.retention_time_max_seconds,
                    "The retention time bounds"));
  if (times.is_set()) filter.time_seconds = times;
  return filter;
}

// Some hosts send every default, so the usual ppm may stand beside tolerance_mz.
template <class Args>
Result<mzml::MzTolerance> tolerance_of(const Args& args) {
  if (*args.tolerance_mz && *args.ppm != kUsualPpm) {
    return fail(kInvalidArguments, "Pass ppm or tolerance_mz, not both.");
  }
  return mzml::MzTolerance{.ppm = *args.ppm, .mz = *args.tolerance_mz};
}

// Empty if there is no such argument.
Result<std::vector<double>> mz_values_of(const MzListArg& arg) {
  std::vector<double> values = arg->value_or(std::vector<double>());
  if (std::ranges::any_of(values, [](double mz) { return mz <= 0; })) {
    return fail(kInvalidArguments, "Each mz must be above 0.");
  }
  return values;
}

Result<mzml::PeakSelection> peak_selection_of(const PeaksArgs& args) {
  mzml::PeakSelection selection;
  selection.spectra.filter = TRY(scan_filter_of(args));
  selection.targets = TRY(mz_values_of(args.mz));
  selection.tolerance = TRY(tolerance_of(args));
  selection.mz = TRY(bounds_of(args.mz_min, args.mz_max, "mz_min and mz_max"));
  const bool names_spectra = *args.ids || *args.positions;
  if (args.mz->has_value() == (names_spectra || selection.mz.is_set())) {
    return fail(kInvalidArguments,
                "Pass either mz, or in its place ids, positions, or mz_min and mz_max.");
  }
  if (*args.ids && *args.positions)
    return fail(kInvalidArguments, "Pass ids or positions, not both.");
  selection.spectra.ids = args.ids->value_or(std::vector<std::string>());
  for (const std::int64_t position : args.positions->value_or(std::vector<std::int64_t>())) {
    if (position < 0)
      return fail(kInvalidArguments, "Positions count from 0, so none is {}.", position);
    selection.spectra.positions.push_back(static_cast<std::size_t>(position));
  }
  if (!names_spectra) selection.spectra.filter.ms_level = args.ms_level->value_or(1);
  return selection;
}

Result<PointsResult> load_peaks(MzmlTools& tools, const PeaksArgs& args, Call& call) {
  const mzml::PeakSelection selection = TRY(peak_selection_of(args));
  const mzml::RunBatch batch = TRY(batch_of(tools, args, call));
  return load_points(tools, batch, args.name, call,
                     [&](RowSink& sink) { return mzml::tabulate_peaks(batch, selection, sink); });
}

Result<PointsResult> load_ion_chromatograms(MzmlTools& tools, const IonChromatogramsArgs& args,
                                            Call& call) {
  if (*args.mz && *args.targets) return fail(kInvalidArguments, "Pass mz or targets, not both.");
  mzml::IonSelection selection;
  selection.filter = TRY(scan_filter_of(args));
  selection.tolerance = TRY(tolerance_of(args));
  QueriedTargets queried;
  if (const std::optional<std::string>& sql = *args.targets) {
    queried = TRY(query_targets(tools.sql_transaction(call), *sql));
    selection.targets = std::move(queried.targets);
  }
  const std::vector<double> values = TRY(mz_values_of(args.mz));
  for (const double mz : values)
    selection.targets.push_back({.mz = mz, .name = fmt::to_string(mz)});
  const mzml::RunBatch batch = TRY(batch_of(tools, args, call));
  const auto tabulate = [&](RowSink& sink) -> Result<mzml::LoadedRuns> {
    mzml::LoadedRuns loaded = TRY(mzml::tabulate_ion_chromatograms(batch, selection, sink));
    loaded.caveats.append(queried.caveats);
    return loaded;
  };
  return load_points(tools, batch, args.name, call, tabulate, queried.sources);
}

Result<PointsResult> load_chromatograms(MzmlTools& tools, const ChromatogramsArgs& args,
                                        Call& call) {
  const mzml::RunBatch batch = TRY(batch_of(tools, args, call));
  return load_points(tools, batch, args.name, call, [&](RowSink& sink) {
    return mzml::tabulate_chromatograms(batch, *args.ids, sink);
  });
}

}  // namespace

void add_run_loaders(MzmlTools& tools) {
  runtime::Registry& registry = tools.registry;
  const auto info = [](std::string name, std::string description) {
    return runtime::ToolInfo{.name = std::move(name),
                             .description = std::move(description),
                             .effect = runtime::Effect::creates,
                             .background = true};
  };
  registry.add(runtime::make_tool(
      info("load_runs",
           "Load a folder of mzML runs as two dataframes: a row for each run, failed or not, and a "
           "row for each spectrum's metadata. Start here for any question about a batch."),
      tools, load_runs));
  registry.add(runtime::make_tool(
      info("load_peaks",
           "Load recorded peaks from a folder of runs as a dataframe: those near m/z values, or "
           "whole spectra. A spectrum with no such peak has no row."),
      tools, load_peaks));
  registry.add(
      runtime::make_tool(info("load_ion_chromatograms",
                              "Load ion chromatograms from a folder of runs: for each target and "
                              "scan, the sum of the peaks in its window, or 0. With no target, the "
                              "total ion current. Never mix rows of different `trace`."),
                         tools, load_ion_chromatograms));
  registry.add(runtime::make_tool(info("load_chromatograms",
                                       "Load the points of stored chromatograms, such as the TIC, "
                                       "SRM traces or pressure, from a folder "
                                       "of runs, as a dataframe."),
                                  tools, load_chromatograms));
}

}  // namespace labport::tools
