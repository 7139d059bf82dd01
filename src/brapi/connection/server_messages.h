#pragma once

#include <string>

#include "base/json.h"

// A server's own words for what went wrong. They may echo a secret, so redact them before use.
namespace labport::brapi {

// The messages of type ERROR in `metadata.status`, joined. Empty if there are none.
[[nodiscard]] std::string error_statuses_in(const json::value& envelope);

// The same, or else what OAuth or a web framework gives as the cause. Empty if there is nothing.
[[nodiscard]] std::string cause_in(const json::value& reply);

}  // namespace labport::brapi
