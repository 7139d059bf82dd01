// What a caller asked to connect to, kept so that the alias outlives a restart.
//
// No credential is stored, only that there was one. An operator's are read from the settings again.
#pragma once

#include "base/caller.h"
#include "brapi/connection/aliases.h"

namespace labport::project {
class Project;
}

namespace labport::brapi {

// Does nothing for an HTTP session that is its own owner, since that ends with the process.
[[nodiscard]] Result<void> store_connection(project::Project& storage, const Settings& settings,
                                            const Caller& caller, const ConnectRequest& request,
                                            const ServerTarget& target);

// The request to repeat. Nothing if there was none, or the operator has since given the alias
// another URL. Fails with `credentials_needed` if the request had a credential.
[[nodiscard]] Result<std::optional<ConnectRequest>> stored_connection(
    const project::Project& storage, const Settings& settings, const Caller& caller,
    const std::string& alias);

}  // namespace labport::brapi
