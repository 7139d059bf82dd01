// dataframe_save.
#include "base/dates.h"
#include "project/project.h"
#include "tools/workspace/workspace_tools.h"
#include "workspace/reasons.h"

namespace labport::tools {
namespace {

struct SaveArgs {
  Arg<std::string> dataframe{"A tableName.", {.min = 1}};
  Arg<std::optional<std::string>> name{"Default: the same."};
  Arg<std::optional<std::string>> note{"What it is.", {.max = 2000}};
  Arg<bool> replace{"Overwrite a saved one of that name.", false};
};

struct SavedDataframe {
  std::string name;
  std::int64_t rowCount = 0;
  std::string savedAt;
  Inline<OmittableCaveatKeys> caveats;
};

Result<SavedDataframe> save(WorkspaceTools& tools, const SaveArgs& args, runtime::Call& call) {
  // First, so that a caller who cannot save does not wait for a catalogue to be loaded.
  TRY(project::saving_owner(tools.workspace.config().project, call.caller()));
  workspace::Transaction& transaction = sql_transaction(tools, call);
  const auto dataframe = TRY(transaction.find(*args.dataframe, workspace::kDataframeNotFound));
  const workspace::StoredDataframes::Naming naming{
      .name = args.name->value_or(dataframe->name),
      .note = args.note->value_or(dataframe->stored ? dataframe->stored->note : ""),
      .replace = *args.replace};
  const workspace::Time saved_at = TRY(transaction.save(*dataframe, naming));
  return SavedDataframe{.name = naming.name,
                        .rowCount = dataframe->row_count,
                        .savedAt = iso_time(saved_at),
                        .caveats = dataframe->caveats.omittable_keys()};
}

}  // namespace

runtime::Tool save_tool(WorkspaceTools& tools) {
  return runtime::make_tool(
      {.name = "dataframe_save",
       .description =
           "Keep a dataframe for good, with its warnings and lineage. Its name is then a "
           "table in every later session.",
       .effect = runtime::Effect::destructive},
      tools, save);
}

}  // namespace labport::tools
