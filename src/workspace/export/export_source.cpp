#include "workspace/export/export_source.h"

#include "base/json.h"
#include "base/scratch_file.h"
#include "base/version.h"
#include "workspace/export/requests.h"
#include "workspace/reasons.h"
#include "workspace/recipe/recipe.h"
#include "workspace/recipe/recorded_steps.h"

namespace labport::workspace {
namespace {

// These requests handle every cell in C++, so they have a load's time, not a query's.
template <class Request>
Result<typename Request::Reply> ask_in_load_time(const Transaction& transaction,
                                                 WorkerPool::Lease& worker,
                                                 const Request& request) {
  worker.restart_clock(transaction.config().limits.load_timeout);
  Result<typename Request::Reply> reply = worker.ask(request);
  if (!reply && reply.error().is(kQueryTimeout)) reply.error().reason = kLoadTimeout;
  return reply;
}

std::vector<tables::AboutRow> steps_for_people(const Lineage& lineage, const DataRoot* root) {
  std::vector<tables::AboutRow> rows;
  for (int number = 1; const LineageStep* original : lineage.steps()) {
    const LineageStep step = portable_step(*original, root);
    rows.push_back({.what = fmt::format("Step {}", number++),
                    .subject = step.tool,
                    .text = fmt::format("Made {}, in labport {}.", step.dataframe, step.version)});
    for (const auto& [key, value] : step.arguments) {
      rows.push_back({.what = "  argument", .subject = key, .text = scalar_text(value)});
    }
    for (const LineageInput& input : step.inputs) {
      tables::AboutRow row{
          .what = "  input", .subject = input.dataframe.value_or(""), .text = "A dataframe."};
      if (input.file) {
        row.subject = *input.file;
        row.text = fmt::format("A file, at revision {}.", input.revision.value_or(""));
      } else if (input.url) {
        row.subject = *input.url;
        row.text = fmt::format("A server, read at {}.", input.time.value_or(""));
      }
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

// What would surprise whoever replays the recipe.
void warn_of_replay_limits(const json::array& steps, const Lineage& lineage, Caveats& caveats) {
  for (const LineageStep* step : lineage.steps()) {
    if (const Result<void> allowed = check_replayable(*step); !allowed) {
      caveats.warn("This recipe cannot be replayed. " + allowed.error().message);
    }
  }
  for (const json::value& step : steps) {
    for (const json::value& input : array_at(step.as_object(), "inputs")) {
      const auto file = string_at(input.as_object(), "file");
      if (!file || input.as_object().contains("xxh128")) continue;
      caveats.add({.kind = "input_not_hashed",
                   .subject = std::string(*file),
                   .text = "It changed after it was loaded, so a replay cannot tell whether a copy "
                           "of it is the same. Load it again for that."});
    }
  }
}

}  // namespace

Lineage::Ptr ExportSource::lineage(const AdmittedQuery& admitted) const {
  if (whole) return whole->lineage;
  LineageStep step{.dataframe = "result",
                   .tool = "dataframe_query",
                   .arguments = {{"sql", sql}},
                   .version = std::string(kVersion)};
  std::vector<Lineage::Ptr> parents;
  for (const QuerySource& source : admitted.sources) {
    step.inputs.push_back({.dataframe = source.dataframe->name});
    parents.push_back(source.dataframe->lineage);
  }
  return std::make_shared<const Lineage>(std::move(step), std::move(parents));
}

Result<ResultFile> write_workbook(Transaction& transaction, const ExportSource& source,
                                  const DataRoot* root) {
  if (source.whole) TRY(tables::check_sheet_rows(source.whole->row_count));
  AdmittedQuery admitted = TRY(admit_query(transaction, source.sql));
  Caveats caveats = admitted.caveats(TRY(admitted.worker.ask(Describe{admitted.query})));
  const TempPath scratch(TRY(transaction.folder()));
  TempPath file(TRY(transaction.folder()));
  const WriteWorkbook request{
      .query = admitted.query,
      .caveats = caveats.all(),
      .steps = steps_for_people(*source.lineage(admitted), root),
      .scratch_directory = scratch.path(),
      .output = {.path = file.path(), .max_bytes = transaction.config().limits.account_bytes}};
  WrittenTable table = TRY(ask_in_load_time(transaction, admitted.worker, request));
  caveats.append(Caveats(table.caveats));
  return ResultFile{.file = std::move(file),
                    .columns = std::move(table.columns),
                    .row_count = table.row_count,
                    .caveats = std::move(caveats)};
}

Result<ResultFile> write_recipe(Transaction& transaction, const ExportSource& source,
                                const DataRoot* root) {
  Recipe recipe;
  Caveats caveats;
  {  // The worker is not held while files are hashed.
    AdmittedQuery admitted = TRY(admit_query(transaction, source.sql));
    recipe.lineage = source.lineage(admitted);
    recipe.result =
        TRY(ask_in_load_time(transaction, admitted.worker, IdentifyTable{admitted.query}));
    caveats = admitted.caveats(recipe.result.columns);
  }
  const json::array steps = TRY(record_steps(*recipe.lineage, root, transaction.context().work));
  warn_of_replay_limits(steps, *recipe.lineage, caveats);
  TempPath file(TRY(transaction.folder()));
  TRY(TRY(ScratchFile::create(file.path())).append(recipe_text(steps, recipe.result, caveats)));
  return ResultFile{.file = std::move(file),
                    .columns = std::move(recipe.result.columns),
                    .row_count = recipe.result.fingerprint.rows,
                    .caveats = std::move(caveats)};
}

}  // namespace labport::workspace
