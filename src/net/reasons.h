// The reasons that an outbound request can give.
#pragma once

#include "base/error.h"

namespace labport::net {

inline constexpr Reason kInvalidUrl{
    .id = "invalid_url",
    .code = ErrorCode::validation,
    .hint = "Give a whole http or https URL, with no user name or password in it."};

inline constexpr Reason kInvalidHeader{
    .id = "invalid_header",
    .code = ErrorCode::validation,
    .hint = "Remove line breaks and other control characters from the key or token."};

inline constexpr Reason kAddressBlocked{
    .id = "private_address_blocked",
    .code = ErrorCode::validation,
    .hint = "Use a public address, or ask the operator to configure this one."};

inline constexpr Reason kUnreachable{
    .id = "upstream_unreachable",
    .code = ErrorCode::unavailable,
    .hint = "Check the URL, that the server is running, and the proxy variables; then retry."};

inline constexpr Reason kUntrustedCertificate{
    .id = "untrusted_certificate",
    .code = ErrorCode::unavailable,
    .hint = "If a private authority signed it, name that authority's file in LABPORT_CA_FILE."};

inline constexpr Reason kUpstreamTimeout{.id = "upstream_timeout",
                                         .code = ErrorCode::timeout,
                                         .hint = "Ask for less, or retry when the server is idle."};

inline constexpr Reason kReplyTooLarge{
    .id = "upstream_reply_too_large",
    .code = ErrorCode::validation,
    .hint = "Ask for smaller pages or fewer fields, or raise LABPORT_MAX_UPSTREAM_BYTES."};

inline constexpr Reason kBadRedirect{.id = "bad_redirect",
                                     .code = ErrorCode::unavailable,
                                     .hint = "If you trust where it leads, use that URL directly."};

inline constexpr Reason kOutcomeUnknown{
    .id = "outcome_unknown",
    .code = ErrorCode::unavailable,
    .hint = "Read the data back to see whether it changed. Do not just send it again."};

}  // namespace labport::net
