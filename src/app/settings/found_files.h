// Keeps a found file (./.env or ./labport.toml) from sending away what it does not hold.
//
// Such a file may have come with a cloned repository or a colleague's folder. It may say where its
// own secrets go, but not where other secrets, or the user's questions and data, go.
#pragma once

#include <string>
#include <vector>

#include "app/settings/given_values.h"
#include "app/settings/table.h"

namespace labport::app {

// Fails if `destination` is from a found file, and `credentials` has a secret from elsewhere.
// `destination` may be null.
[[nodiscard]] Result<void> check_destination(const GivenValues& given,
                                             const GivenValue* destination,
                                             const Section& credentials);

// The error for a found `destination` that would decide where `protected_value` goes.
[[nodiscard]] std::unexpected<Error> redirected_by(const GivenValue& destination,
                                                   const GivenValue& protected_value);

// Questions and data go to the model's server. So a found file may name only one on this machine,
// and only if it holds the whole choice: the provider, and any key.
[[nodiscard]] Result<void> check_chat_destination(const GivenValues& given);

// A found labport.toml may name only a collector on this machine. A found .env may name any, as it
// does for the replaced BrAPI server, but another machine gets a warning.
[[nodiscard]] Result<void> check_collectors(const GivenValues& given,
                                            std::vector<std::string>& warnings);

// A proxy sees every request. So if any secret is from elsewhere, or there is a model or a
// collector that the found file could not move, this erases that file's proxy variables, with a
// warning each.
[[nodiscard]] std::vector<std::string> drop_unsafe_proxies(GivenValues& given);

// Whether a found file chooses a proxy.
[[nodiscard]] bool has_found_proxy(const GivenValues& given);

}  // namespace labport::app
