// The reasons that the workspace gives.
#pragma once

#include "base/error.h"

namespace labport::workspace {

inline constexpr Reason kSqlRejected{
    .id = "sql_rejected",
    .code = ErrorCode::validation,
    .hint =
        "Send one read-only DuckDB query on dataframes. `DESCRIBE table` gives a table's columns."};

inline constexpr Reason kMissingTable{
    .id = "missing_table",
    .code = ErrorCode::not_found,
    .hint = "Use a tableName from an earlier result. If it has expired, repeat that call."};

inline constexpr Reason kDataframeNotFound{
    .id = "dataframe_not_found", .code = ErrorCode::not_found, .hint = kMissingTable.hint};

inline constexpr Reason kDataframeLost{.id = "dataframe_lost",
                                       .code = ErrorCode::not_found,
                                       .hint =
                                           "Repeat the call that made it. To prevent this, set "
                                           "TMPDIR to a folder that is not cleaned."};

inline constexpr Reason kNameTaken{
    .id = "register_as_clash", .code = ErrorCode::validation, .hint = "Choose another name."};

inline constexpr Reason kMayNotList{
    .id = "list_all_disabled_on_shared_http",
    .code = ErrorCode::forbidden,
    .hint = "Pass the `dataframe` name that an earlier result gave you."};

inline constexpr Reason kQueryTimeout{
    .id = "query_timeout",
    .code = ErrorCode::timeout,
    .hint = "Narrow the query, or raise LABPORT_SQL_TIMEOUT_MS. No dataframe was lost."};

inline constexpr Reason kLoadTimeout{
    .id = "load_timeout",
    .code = ErrorCode::timeout,
    .hint = "Load less at once, or raise LABPORT_LOAD_TIMEOUT_MS."};

inline constexpr Reason kWorkerDied{
    .id = "sql_worker_died",
    .code = ErrorCode::database,
    .hint = "The usual cause is lack of memory: try a smaller query. No dataframe was lost."};

inline constexpr Reason kWorkspaceFull{.id = "workspace_full",
                                       .code = ErrorCode::overloaded,
                                       .hint =
                                           "Load fewer rows, wait until some dataframes expire, or "
                                           "raise LABPORT_WORKSPACE_OWNER_BYTES or "
                                           "LABPORT_WORKSPACE_TOTAL_BYTES."};

inline constexpr Reason kExportDirUnset{
    .id = "export_dir_unset",
    .code = ErrorCode::configuration,
    .hint = "Start labport with --output-dir, or set BRAPI_EXPORT_DIR."};

inline constexpr Reason kInvalidFilename{
    .id = "invalid_filename",
    .code = ErrorCode::validation,
    .hint = "Give a plain file name, or none to have one chosen."};

inline constexpr Reason kProjectionConflict{.id = "mutually_exclusive_projection",
                                            .code = ErrorCode::validation,
                                            .hint = "Pass `columns` or `sql`, not both."};

inline constexpr Reason kCannotExport{
    .id = "cannot_export",
    .code = ErrorCode::validation,
    .hint = "Change the query as the message says, or choose another format."};

inline constexpr Reason kCannotReplay{
    .id = "cannot_replay",
    .code = ErrorCode::validation,
    .hint = "Make the table again with tools that only read, and export its recipe."};

inline constexpr Reason kCannotPlot{
    .id = "cannot_plot",
    .code = ErrorCode::validation,
    .hint = "Change the query or the plot's columns as the message says."};

inline constexpr Reason kPlotTooLarge{
    .id = "plot_too_large",
    .code = ErrorCode::validation,
    .hint = "Filter or aggregate in the query, or raise LABPORT_PLOT_MAX_POINTS."};

// `sql_rejected`, with the rule that refused as `gateReason`.
[[nodiscard]] inline std::unexpected<Error> rejected(std::string_view rule, std::string message) {
  return std::unexpected(Error{
      .reason = kSqlRejected, .message = std::move(message), .context = {{"gateReason", rule}}});
}

}  // namespace labport::workspace
