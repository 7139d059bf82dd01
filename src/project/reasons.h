// The reasons that a project gives.
#pragma once

#include "base/error.h"

namespace labport::project {

inline constexpr Reason kNoProject{.id = "project_unset",
                                   .code = ErrorCode::configuration,
                                   .hint = "Start labport with --project DIR."};

inline constexpr Reason kSignInToSave{
    .id = "sign_in_to_save",
    .code = ErrorCode::forbidden,
    .hint = "Sign in. If this server has no sign-in, ask its operator to set MCP_AUTH_MODE."};

inline constexpr Reason kAlreadySaved{.id = "already_saved",
                                      .code = ErrorCode::conflict,
                                      .hint =
                                          "Choose another name, or pass `replace: true` (to "
                                          "labport sql, --replace) if the saved one may go."};

inline constexpr Reason kProjectReadOnly{
    .id = "project_read_only",
    .code = ErrorCode::forbidden,
    .hint = "Start labport with --project and a folder that you can write to."};

inline constexpr Reason kProjectFull{
    .id = "project_full",
    .code = ErrorCode::overloaded,
    .hint = "Delete some saved work, or ask the operator to raise LABPORT_PROJECT_USER_BYTES."};

inline constexpr Reason kProjectBusy{
    .id = "project_busy",
    .code = ErrorCode::unavailable,
    .hint = "Close any other program that has the project's database open, then retry."};

inline constexpr Reason kProjectTooNew{
    .id = "project_too_new",
    .code = ErrorCode::conflict,
    .hint = "Upgrade labport, or start it with --project and another folder."};

inline constexpr Reason kProjectDamaged{
    .id = "project_damaged",
    .code = ErrorCode::database,
    .hint = "Restore the whole folder from a backup, or use --project with another folder."};

inline constexpr Reason kSavedWorkDamaged{
    .id = "saved_work_damaged",
    .code = ErrorCode::database,
    .hint =
        "Restore the project from a backup, or make it again and save it with `replace: true`."};

}  // namespace labport::project
