#include "base/data_root.h"
#include "base/text.h"
#include "tools/common/export_folders.h"
#include "tools/workspace/table_options.h"
#include "tools/workspace/workspace_tools.h"
#include "workspace/store/export_file.h"

namespace labport::tools {
namespace {

struct LoadTableArgs {
  Arg<std::string> file{"A CSV, TSV, JSON, JSONL, Parquet, VCF or Excel file under the data root."};
  Arg<std::optional<std::string>> sheet{"For Excel. The default is the first with anything in it."};
  Arg<std::optional<std::string>> encoding{"For text that is not UTF-8, such as windows-1252."};
  Arg<std::optional<std::string>> date_format{"For dates that read two ways, such as %d/%m/%Y."};
  Arg<std::optional<tables::DecimalMark>> decimal_mark{"For numbers that read two ways: 1,234."};
  Arg<std::optional<std::int64_t>> skip_rows{
      "Rows above the header, not counting empty ones. The default is to find the header.",
      {.min = 0, .max = 100'000}};
  Arg<std::optional<bool>> header{"Whether a row names the columns. The default is to judge."};
  Arg<std::optional<std::vector<std::string>>> text_columns{"Columns of ids, to keep as written."};
  Arg<std::optional<std::vector<std::string>>> missing{
      "Marks of a missing value besides NA and the like, such as -999. [] for none at all."};
  Arg<std::optional<std::int64_t>> century{"For %y: the first of its hundred years, such as 1900.",
                                           {.min = 1000, .max = 2900}};
  Arg<bool> keep_totals{"Load closing rows of sums or means too.", false};
  Arg<bool> keep_ragged_rows{"Fill rows of too few or too many cells from the left.", false};
  Arg<std::optional<bool>> strip_apostrophes{"Read '=A1 as =A1. Default: only in your exports."};
  NameArg name = dataframe_name_arg();
};

tables::Options options_of(const LoadTableArgs& args) {
  return {.sheet = *args.sheet,
          .encoding = *args.encoding,
          .date_format = *args.date_format,
          .decimal_mark = *args.decimal_mark,
          .skip_rows = *args.skip_rows,
          .header = *args.header,
          .century = *args.century,
          .missing = *args.missing,
          .keep_totals = *args.keep_totals,
          .keep_ragged_rows = *args.keep_ragged_rows,
          .strip_apostrophes = *args.strip_apostrophes,
          .text_columns = args.text_columns->value_or(std::vector<std::string>()),
          .text_columns_exist = true};
}

struct TableResult {
  workspace::Handle dataframe;
  std::vector<std::string> notes;
  Inline<CaveatKeys> caveats;
};

// A server without the mzML tools has no list_files, so the error names the tables that there are.
Error with_neighbours(Error error, const DataRoot& root, const std::string& file) {
  constexpr std::size_t kMostNamed = 20;
  if (!error.is(kFileNotFound)) return error;
  error.reason.hint = "Check the spelling. Paths are relative to the data root.";
  const auto entries =
      root.resolve(fs::path(file).parent_path().native()).and_then([&](const RootedPath& place) {
        return root.list(place);
      });
  std::vector<std::string> names;
  for (const DirectoryEntry& entry : entries.value_or(std::vector<DirectoryEntry>())) {
    if (!entry.is_directory && tables::format_named(entry.relative)) {
      names.push_back(entry.relative);
    }
  }
  if (names.empty()) return error;
  error.message += did_you_mean(file, names);
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.emplace_back("…");
  }
  error.message += fmt::format(" The tables in that directory are: {}.", join(names, ", "));
  return error;
}

// Strangers who share an owner share its export folder too, so none of them may look into it.
DataRoot root_for(const WorkspaceTools& tools, const Caller& caller) {
  if (!tools.output_directory || caller.shared || caller.owner == kLocalOwner) return *tools.root;
  return tools.root->for_owner_of(export_folder_of(*tools.output_directory, caller));
}

Result<TableResult> load_table(WorkspaceTools& tools, const LoadTableArgs& args,
                               runtime::Call& call) {
  const DataRoot root = root_for(tools, call.caller());
  Result<SourceFile> opened = root.open(*args.file);
  if (!opened && (opened.error().is(kOutsideRoot) || opened.error().is(kFileNotFound))) {
    auto exported = workspace::open_export(tools.workspace.config(), *args.file);
    if (exported) opened = *std::move(exported);
  }
  const SourceFile file = TRY(std::move(opened).transform_error(
      [&](Error error) { return with_neighbours(std::move(error), root, *args.file); }));
  const tables::Options options = options_of(args);
  workspace::Transaction& transaction = transaction_of(tools.workspace, call);
  const workspace::DataframePtr table =
      TRY(workspace::DataframeBuilder::from_table(transaction, file, options, *args.name));
  return TableResult{.dataframe = transaction.handle_of(*table),
                     .notes = table->caveats.notes(),
                     .caveats = table->caveats.keys()};
}

}  // namespace

Result<tables::Options> table_options_from(const json::object& arguments) {
  if (arguments.contains("name")) return fail(kInvalidArguments, "`name` is only for a dataframe.");
  return options_of(TRY(read_args<LoadTableArgs>(arguments)));
}

runtime::Tool load_table_tool(WorkspaceTools& tools) {
  return runtime::make_tool({.name = "load_table",
                             .description = "Load a sample sheet or other table as a dataframe. "
                                            "Ids such as 007 stay text. Read the warnings.",
                             .effect = runtime::Effect::creates,
                             .background = true},
                            tools, load_table);
}

}  // namespace labport::tools
