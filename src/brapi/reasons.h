// The reasons that the BrAPI tools can give, beside those of net/.
#pragma once

#include "base/error.h"

namespace labport::brapi {

inline constexpr Reason kUnknownAlias{
    .id = "unknown_alias",
    .code = ErrorCode::not_found,
    .hint = "Pass an `alias` that exists, or call brapi_connect with this one first."};

inline constexpr Reason kCredentialsNeeded{
    .id = "credentials_needed",
    .code = ErrorCode::unauthorized,
    .hint = "Call brapi_connect again, with that alias, baseUrl and `auth`."};

inline constexpr Reason kNoBaseUrl{
    .id = "alias_base_url_unset",
    .code = ErrorCode::validation,
    .hint = "Pass baseUrl, or ask the operator to set the variable that the message names."};

inline constexpr Reason kMixedCredentials{
    .id = "mixed_credentials",
    .code = ErrorCode::validation,
    .hint = "Ask the operator to leave one complete kind of credentials for this alias."};

inline constexpr Reason kOtherBaseUrl{
    .id = "auth_base_url_mismatch",
    .code = ErrorCode::forbidden,
    .hint = "Leave out baseUrl, or connect to that server under another alias."};

inline constexpr Reason kSessionRequired{
    .id = "auth_session_required",
    .code = ErrorCode::forbidden,
    .hint =
        "Use a new alias without credentials, or connect with a session or a token of your own."};

inline constexpr Reason kTooManyAliases{.id = "too_many_aliases",
                                        .code = ErrorCode::overloaded,
                                        .hint = "Connect under an alias that is no longer needed."};

inline constexpr Reason kSignInFailed{
    .id = "auth_token_exchange_failed",
    .code = ErrorCode::forbidden,
    .hint = "Check the credentials, and that this server has a token endpoint."};

inline constexpr Reason kNoAccessToken{
    .id = "auth_no_access_token",
    .code = ErrorCode::forbidden,
    .hint = "Check the credentials: some servers answer wrong ones with an empty token."};

inline constexpr Reason kBadRequest{
    .id = "upstream_bad_request",
    .code = ErrorCode::invalid_params,
    .hint =
        "Change what the server's message objects to. brapi_describe_filters lists the filters."};

inline constexpr Reason kUnauthorized{
    .id = "upstream_unauthorized",
    .code = ErrorCode::unauthorized,
    .hint = "Call brapi_connect with credentials, or ask the operator to configure them."};

inline constexpr Reason kForbidden{.id = "upstream_forbidden",
                                   .code = ErrorCode::forbidden,
                                   .hint = "Use an account that may do this."};

inline constexpr Reason kNotFound{
    .id = "upstream_not_found",
    .code = ErrorCode::not_found,
    .hint = "Check the id, and the path against the endpoints that brapi_server_info lists."};

inline constexpr Reason kRateLimited{
    .id = "upstream_rate_limited",
    .code = ErrorCode::overloaded,
    .hint = "Wait, then retry. BRAPI_MAX_CONCURRENT_REQUESTS lowers the load."};

inline constexpr Reason kUnavailable{
    .id = "upstream_unavailable",
    .code = ErrorCode::unavailable,
    .hint = "The fault is the server's. Retry later, or ask for less."};

inline constexpr Reason kNotJson{
    .id = "upstream_not_json",
    .code = ErrorCode::unavailable,
    .hint = "Check that the base URL ends in /brapi/v2, and whether the server wants a sign-in."};

inline constexpr Reason kErrorStatus{
    .id = "upstream_error_status",
    .code = ErrorCode::validation,
    .hint = "Change what the server's message objects to, and call again."};

inline constexpr Reason kBadEnvelope{
    .id = "upstream_bad_envelope",
    .code = ErrorCode::validation,
    .hint = "Check that the base URL is that of a BrAPI v2 server."};

inline constexpr Reason kSearchTimeout{
    .id = "search_timeout",
    .code = ErrorCode::unavailable,
    .hint = "Narrow the search, or ask the operator to raise BRAPI_SEARCH_POLL_TIMEOUT_MS."};

inline constexpr Reason kNotAdvertised{
    .id = "endpoint_not_advertised",
    .code = ErrorCode::validation,
    .hint = "See brapi_server_info for what the server offers. brapi_raw_get tries any path."};

inline constexpr Reason kNoFindRoute{
    .id = "missing_find_route",
    .code = ErrorCode::validation,
    .hint = "See brapi_server_info for what the server offers. brapi_raw_get tries any path."};

inline constexpr Reason kAllFiltersDropped{
    .id = "all_filters_dropped",
    .code = ErrorCode::validation,
    .hint = "Add a filter that this server honours, or fetch all rows and filter them in SQL."};

inline constexpr Reason kNoFilters{
    .id = "no_filters",
    .code = ErrorCode::validation,
    .hint = "Name a variant set, or some germplasm, call sets or variants."};

inline constexpr Reason kUnknownEndpoint{
    .id = "unknown_endpoint",
    .code = ErrorCode::not_found,
    .hint = "Use one of the endpoints that the message lists."};

inline constexpr Reason kStudyNotFound{.id = "study_not_found",
                                       .code = ErrorCode::not_found,
                                       .hint = "Take a studyDbId from brapi_find_studies."};

inline constexpr Reason kGermplasmNotFound{
    .id = "germplasm_not_found",
    .code = ErrorCode::not_found,
    .hint = "Take a germplasmDbId from brapi_find_germplasm."};

inline constexpr Reason kVariableNotFound{
    .id = "variable_not_found",
    .code = ErrorCode::not_found,
    .hint = "Take an observationVariableDbId from brapi_find_variables."};

inline constexpr Reason kNoImages{.id = "images_unsupported",
                                  .code = ErrorCode::not_found,
                                  .hint = "Use a server that lists images in brapi_server_info."};

inline constexpr Reason kImageNotScalable{.id = "image_not_scalable",
                                          .code = ErrorCode::validation,
                                          .hint = "Open the image at its URL instead."};
inline constexpr Reason kNoObservationPath{
    .id = "no_observation_path",
    .code = ErrorCode::unavailable,
    .hint = "Use a server that lists observations or observationunits in brapi_server_info."};

inline constexpr Reason kCrossOriginPath{
    .id = "cross_origin_path",
    .code = ErrorCode::validation,
    .hint = "Give a path below the base URL, such as /samples. For another server, connect to it."};

inline constexpr Reason kPloidyUnsupported{
    .id = "ploidy_unsupported",
    .code = ErrorCode::validation,
    .hint = "Use the format vcf or matrix-json, which keep every allele, or correct `ploidy`."};

inline constexpr Reason kDosageAlleleUnknown{
    .id = "dosage_allele_unknown",
    .code = ErrorCode::validation,
    .hint =
        "Ask the data's owner which allele they count, and pass it as dosageAllele. The format "
        "matrix-json has them as sent."};

inline constexpr Reason kMatrixTooLarge{
    .id = "matrix_too_large",
    .code = ErrorCode::validation,
    .hint = "Name fewer germplasm, or keep a part with maxCalls."};

inline constexpr Reason kNoObservations{
    .id = "observations_unsupported",
    .code = ErrorCode::validation,
    .hint = "Write to a server that lists observations in brapi_server_info."};

inline constexpr Reason kNoPost{
    .id = "post_unsupported",
    .code = ErrorCode::validation,
    .hint = "Send only rows with an observationDbId: this server takes no new ones."};

inline constexpr Reason kNoPut{
    .id = "put_unsupported",
    .code = ErrorCode::validation,
    .hint = "Send only rows without an observationDbId: this server changes none."};

inline constexpr Reason kStudyUnreadable{
    .id = "study_unreadable",
    .code = ErrorCode::unavailable,
    .hint = "Nothing was written, as the rows could not be checked. Call again later."};

inline constexpr Reason kInvalidObservations{
    .id = "invalid_observations",
    .code = ErrorCode::validation,
    .hint =
        "Nothing was written. Correct or remove the rows that a preview names, and call again."};

}  // namespace labport::brapi
