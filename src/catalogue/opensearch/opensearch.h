// A catalogue served straight from an index, with fields from its mapping.
#pragma once

#include <filesystem>

#include "catalogue/back_end.h"
#include "catalogue/opensearch/cluster.h"

namespace labport::catalogue {

// Where push() leaves a catalogue's config, and which fields hold lists, in the mapping's `_meta`.
inline constexpr std::string_view kMetaKey = "labport";

// A config folder overrules what was pushed.
[[nodiscard]] std::shared_ptr<Catalogue> opensearch_catalogue(
    std::string id, std::shared_ptr<const Cluster> cluster,
    std::optional<std::filesystem::path> config_folder);

}  // namespace labport::catalogue
