// A catalogue served from a local file, indexed when first used and whenever it changes.
#pragma once

#include "cache/cache.h"
#include "catalogue/back_end.h"
#include "catalogue/embedded/local_files.h"

namespace labport::catalogue {

[[nodiscard]] std::shared_ptr<Catalogue> embedded_catalogue(std::string id, LocalSource source,
                                                            cache::Cache cache = {});

}  // namespace labport::catalogue
