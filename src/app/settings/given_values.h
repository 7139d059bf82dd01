// The settings as the user wrote them: unparsed text, with the place that each came from.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace labport::app {

// Each beats those after it.
enum class Origin : std::uint8_t {
  flag,
  environment,
  env_file,     // Named by --env-file.
  config_file,  // Named by --config.
  found_file,   // ./.env or ./labport.toml, which the user did not name and may not have written.
};

struct Place {
  Origin origin = Origin::flag;
  std::string file;
  std::size_t line = 0;

  // Such as "the environment" or "labport.toml, line 3".
  [[nodiscard]] std::string describe() const;
};

struct GivenValue {
  std::string name;  // A flag, a key of labport.toml, or a variable.
  std::string id;    // Of the catalogue or alias, in an option that takes ID=VALUE.
  std::string text;
  Place place;
  json::object options;  // The other keys of a catalogue that is a table in labport.toml.

  [[nodiscard]] bool was_found() const { return place.origin == Origin::found_file; }

  // Such as "MCP_PORT (in the environment)". It never shows the text, which may be a secret.
  [[nodiscard]] std::string describe() const;

  // "In PLACE: NAME `predicate`", as a sentence and as an `invalid_setting` error.
  [[nodiscard]] std::string remark(std::string_view predicate) const;
  [[nodiscard]] std::unexpected<Error> invalid(std::string_view predicate) const;
};

// A setting that is both a flag and a key of labport.toml.
struct Option {
  enum class Kind : std::uint8_t { text, boolean, list, path, paths_by_id, urls_by_id };

  std::string_view flag;
  std::string_view key;
  Kind kind;

  [[nodiscard]] bool names(const GivenValue& value) const {
    return value.name == flag || value.name == key;
  }
};

inline constexpr Option kDataOption{.flag = "--data", .key = "data", .kind = Option::Kind::path};
inline constexpr Option kDemoOption{.flag = "--demo", .key = "demo", .kind = Option::Kind::boolean};
inline constexpr Option kCatalogueOption{
    .flag = "--catalogue", .key = "catalogue", .kind = Option::Kind::paths_by_id};
inline constexpr Option kCatalogueConfigOption{
    .flag = "--catalogue-config", .key = "catalogue_config", .kind = Option::Kind::paths_by_id};
inline constexpr Option kArrangerOption{
    .flag = "--arranger", .key = "arranger", .kind = Option::Kind::text};
inline constexpr Option kBrapiOption{
    .flag = "--brapi", .key = "brapi", .kind = Option::Kind::urls_by_id};
inline constexpr Option kOutputOption{
    .flag = "--output-dir", .key = "output_dir", .kind = Option::Kind::path};
inline constexpr Option kProjectOption{
    .flag = "--project", .key = "project", .kind = Option::Kind::path};
inline constexpr Option kToolsOption{.flag = "--tools", .key = "tools", .kind = Option::Kind::list};
inline constexpr Option kHttpOption{.flag = "--http", .key = "http", .kind = Option::Kind::text};
inline constexpr std::array kOptions{
    kDataOption,     kDemoOption,   kCatalogueOption, kCatalogueConfigOption,
    kArrangerOption, kBrapiOption,  kOutputOption,    kToolsOption,
    kHttpOption,     kProjectOption};

struct SettingsFile {
  std::filesystem::path path;  // Absolute, with links resolved.
  Origin origin;
};

// Every value from every place, including those that another place overrides. Adding or erasing
// invalidates the pointers that lookups gave.
class GivenValues {
 public:
  void add(GivenValue value);
  // An empty variable counts as unset, as does a `${placeholder}` that a host failed to fill in.
  void add_variable(std::string_view name, std::string_view text, Place place);
  void add_file(const std::filesystem::path& path, Origin origin);
  void erase_if(const std::function<bool(const GivenValue&)>& unwanted);

  // The value in force for a setting with these names, which have spaces between them: the one from
  // the strongest origin, and within that origin the first name. Null if the setting is not given.
  [[nodiscard]] const GivenValue* find(std::string_view names) const;
  [[nodiscard]] const GivenValue* find(const Option& option) const;

  // For each id of an ID=VALUE option, its values from the strongest origin that has that id.
  [[nodiscard]] std::vector<const GivenValue*> entries(const Option& option) const;

  // Whether a flag or key names data to serve.
  [[nodiscard]] bool names_a_source() const;

  // Strongest origin first.
  [[nodiscard]] std::span<const GivenValue> all() const { return values_; }
  [[nodiscard]] std::span<const SettingsFile> files() const { return files_; }

 private:
  std::vector<GivenValue> values_;
  std::vector<SettingsFile> files_;
};

// The parts of `text` between commas or white space.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text);

}  // namespace labport::app
