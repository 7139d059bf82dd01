#include "tools/workspace/export_formats.h"

#include "workspace/reasons.h"

namespace labport::tools {

Result<workspace::ResultFile> write_export(const WorkspaceTools& tools,
                                           workspace::Transaction& transaction,
                                           const workspace::ExportSource& source,
                                           ExportFormat format) {
  using workspace::FileFormat;
  switch (format) {
    case ExportFormat::csv:
      return write_query(transaction, source.sql, FileFormat::csv);
    case ExportFormat::parquet:
      return write_query(transaction, source.sql, FileFormat::parquet);
    case ExportFormat::json:
      return write_query(transaction, source.sql, FileFormat::json);
    case ExportFormat::tsv:
      return write_query(transaction, source.sql, FileFormat::tsv);
    case ExportFormat::xlsx:
      return write_workbook(transaction, source, tools.root);
    case ExportFormat::recipe:
      return write_recipe(transaction, source, tools.root);
    case ExportFormat::mgf:
      if (tools.runs != nullptr) return write_spectra_as_mgf(*tools.runs, transaction, source);
      return fail(
          workspace::kCannotExport,
          "MGF is written from the runs themselves. Start labport with their folder as --data.");
  }
  std::unreachable();
}

}  // namespace labport::tools
