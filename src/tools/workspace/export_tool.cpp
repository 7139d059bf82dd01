// dataframe_export.
#include "base/dates.h"
#include "tools/workspace/export_formats.h"
#include "workspace/store/export_file.h"

namespace labport::tools {
namespace {

// Those of the replaced BrAPI server, with which ExportFormat begins.
BOOST_DEFINE_FIXED_ENUM_CLASS(BrapiExportFormat, std::uint8_t, csv, parquet, json)

template <class Format>
struct ExportArgs {
  Arg<std::string> dataframe{"A tableName.", {.min = 1}};
  Arg<Format> format{std::same_as<Format, BrapiExportFormat>
                         ? "json is one object a line."
                         : "json: an object a line. mgf: the whole spectra that file and position "
                           "name. recipe: for labport replay."};
  Arg<std::optional<std::string>> filename{"A new name, without a directory.", {.min = 1}};
  Arg<std::optional<std::vector<std::string>>> columns{"Only these. Not with sql.", {.min = 1}};
  Arg<std::optional<std::string>> sql{"Export this query's result instead.", {.min = 1}};
};

template <class Format>
struct ExportResult {
  std::string dataframe;
  Format format{};
  std::string path;
  std::string filename;
  std::int64_t sizeBytes = 0;
  std::int64_t rowCount = 0;
  std::vector<workspace::SqlColumn> columns;
  Omittable<std::int64_t> columnCount;  // Only when `columns` does not have all that the file has.
  std::string expiresAt;                // Of the dataframe, or empty if that is saved.
  Inline<OmittableCaveatKeys> caveats;
};

template <class Format>
Result<ExportResult<Format>> export_dataframe(WorkspaceTools& tools, const ExportArgs<Format>& args,
                                              runtime::Call& call) {
  const auto format = static_cast<ExportFormat>(*args.format);
  workspace::Transaction& transaction = sql_transaction(tools, call);
  const auto write = [&](const workspace::ExportSource& source) {
    return write_export(tools, transaction, source, format);
  };
  const workspace::ExportedFile file = TRY(workspace::export_file(
      transaction,
      {.dataframe = *args.dataframe,
       .ending = std::string(format == ExportFormat::recipe ? "json" : enum_name(format)),
       .write = write,
       .filename = *args.filename,
       .columns = *args.columns,
       .sql = *args.sql}));
  const auto column_bytes = call.result_budget().transform([](auto all) { return all / 2; });
  ExportResult<Format> result{
      .dataframe = *args.dataframe,
      .format = *args.format,
      .path = file.path,
      .filename = file.path.filename(),
      .sizeBytes = file.size_bytes,
      .rowCount = file.row_count,
      .columns = workspace::first_columns(file.columns, {}, column_bytes).columns,
      .expiresAt = file.dataframe_expires_at ? iso_time(*file.dataframe_expires_at) : "",
      .caveats = file.caveats.omittable_keys()};
  if (result.columns.size() < file.columns.size()) result.columnCount = std::ssize(file.columns);
  return result;
}

}  // namespace

runtime::Tool export_tool(runtime::ToolInfo info, WorkspaceTools& tools) {
  info.description =
      "Write a dataframe, or a query on it, to a new file in the output directory. It is never "
      "deleted or replaced.";
  info.effect = runtime::Effect::creates;
  if (info.name.starts_with("brapi_")) {
    return runtime::make_tool(std::move(info), tools, export_dataframe<BrapiExportFormat>);
  }
  return runtime::make_tool(std::move(info), tools, export_dataframe<ExportFormat>);
}

}  // namespace labport::tools
