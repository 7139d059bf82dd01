// The reasons that a catalogue can give.
#pragma once

#include "base/error.h"

namespace labport::catalogue {

inline constexpr Reason kUnknownCatalogue{.id = "unknown_catalogue",
                                          .code = ErrorCode::not_found,
                                          .hint = "Use an id that list_catalogues gives."};

inline constexpr Reason kUnknownCohort{
    .id = "unknown_cohort",
    .code = ErrorCode::not_found,
    .hint = "Use a name and a catalogueId from the cohorts of list_catalogues."};

inline constexpr Reason kInvalidSqon{
    .id = "invalid_sqon",
    .code = ErrorCode::validation,
    .hint = "Correct each place that the message names, or let build_sqon write the SQON."};

inline constexpr Reason kInvalidClauses{
    .id = "invalid_clauses",
    .code = ErrorCode::validation,
    .hint = "Correct every clause named, with get_catalogue_fields, and send them all again."};

inline constexpr Reason kInvalidQuery{
    .id = "invalid_query",
    .code = ErrorCode::validation,
    .hint = "Correct everything named, with get_catalogue_fields, and call again."};

inline constexpr Reason kSqonTooLarge{
    .id = "sqon_too_large",
    .code = ErrorCode::validation,
    .hint = "Put values of one field into one list, or load_catalogue and filter in SQL."};

inline constexpr Reason kBadCatalogue{
    .id = "bad_catalogue",
    .code = ErrorCode::validation,
    .hint = "Mend the file at the place named. The next call reads it again."};

inline constexpr Reason kCatalogueTooLarge{
    .id = "catalogue_too_large",
    .code = ErrorCode::validation,
    .hint = "Serve it from OpenSearch, or raise the limit that the message names."};

inline constexpr Reason kUnsupportedQuery{
    .id = "unsupported_by_back_end",
    .code = ErrorCode::validation,
    .hint = "Ask in the other way that the message gives, or serve from another back end."};

inline constexpr Reason kBackEndFailed{
    .id = "back_end_failed",
    .code = ErrorCode::unavailable,
    .hint = "Retry. If it fails again, give this message to whoever runs that server."};

inline constexpr Reason kSignInRefused{
    .id = "back_end_sign_in_refused",
    .code = ErrorCode::forbidden,
    .hint = "Set the cluster's credentials or Arranger's token, and start again."};

inline constexpr Reason kIncompleteSearch{
    .id = "incomplete_search",
    .code = ErrorCode::unavailable,
    .hint = "A partial count would mislead. Check the cluster's health, then retry."};

inline constexpr Reason kIndexExists{
    .id = "index_exists",
    .code = ErrorCode::conflict,
    .hint = "Name another index, or pass --replace to delete this one and load it anew."};

inline constexpr Reason kDocumentsRefused{
    .id = "documents_refused",
    .code = ErrorCode::validation,
    .hint = "The index lacks these documents. Mend them and push again with --replace."};

}  // namespace labport::catalogue
