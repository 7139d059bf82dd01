// Every format of export, for dataframe_export and for `labport sql`.
#pragma once

#include "tools/workspace/workspace_tools.h"
#include "workspace/export/export_source.h"

namespace labport::tools {

BOOST_DEFINE_FIXED_ENUM_CLASS(ExportFormat, std::uint8_t, csv, parquet, json, tsv, xlsx, mgf,
                              recipe)

// Writes a temporary file. For `mgf`, the count of rows is that of its spectra.
[[nodiscard]] Result<workspace::ResultFile> write_export(const WorkspaceTools& tools,
                                                         workspace::Transaction& transaction,
                                                         const workspace::ExportSource& source,
                                                         ExportFormat format);

// The spectra that the rows name, whole, from their runs. Fails with `file_changed` if a run is no
// longer as the rows were loaded from it.
[[nodiscard]] Result<workspace::ResultFile> write_spectra_as_mgf(
    mzml::RunRepository& runs, workspace::Transaction& transaction,
    const workspace::ExportSource& source);

}  // namespace labport::tools
