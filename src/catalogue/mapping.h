// A schema from an index's mapping and an Arranger config folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "catalogue/schema.h"

namespace labport::catalogue {

inline constexpr std::size_t kMaxFields = 10'000;

// A key of a config, true where fields come from a user's own headers or keys and not from a
// mapping.
inline constexpr std::string_view kKeysAsWritten = "keysAsWritten";

// Fails with `bad_catalogue`, naming the file.
[[nodiscard]] Result<json::object> read_json_file(const std::filesystem::path& path);

// The *.json files of a config folder, in order. Empty if there is no such folder.
[[nodiscard]] std::vector<std::filesystem::path> config_files(const std::filesystem::path& folder);

// A config folder's files merged into one object, keeping the keys that labport uses.
[[nodiscard]] Result<json::object> read_config(const std::filesystem::path& folder);

// `mappings` is the object that holds `properties`.
[[nodiscard]] Result<Schema> schema_from(const json::object& mappings, const json::object& config);

// Adds to `into` whatever it lacks of `from`, at every depth.
void merge_absent(json::object& into, const json::object& from);

}  // namespace labport::catalogue
