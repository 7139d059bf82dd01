#include "app/settings/config_file.h"

// toml++ 3.3 asserts that a table's name begins well, just before it reports one that does not.
#define TOML_ASSERT(condition) static_assert(true)  // NOLINT(*-macro-usage): it is their hook.
#include <toml++/toml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "app/settings/variables.h"
#include "base/reasons.h"
#include "base/text.h"
#include "base/user_folders.h"

namespace labport::app {
namespace {

constexpr std::int64_t kConfigVersion = 1;

// Reads one top-level key of the file.
class KeyReader {
 public:
  KeyReader(const std::filesystem::path& path, Origin origin, std::string key, GivenValues& given)
      : path_(path), origin_(origin), key_(std::move(key)), given_(given) {}

  [[nodiscard]] Result<void> read(const toml::node& node) const {
    if (key_ == "version") return check_version(node);
    if (key_ == "variables") return add_variables(node);
    const auto* option = std::ranges::find(kOptions, key_, &Option::key);
    if (option != kOptions.end()) return add_option(option->kind, node);
    return at(node).invalid("is not a setting." + did_you_mean(key_, config_keys()));
  }

  // A value of this key with no text yet, placed at the node's line.
  [[nodiscard]] GivenValue at(const toml::node& node) const {
    return {.name = key_,
            .place = {.origin = origin_, .file = path_, .line = node.source().begin.line}};
  }

 private:
  [[nodiscard]] Result<void> check_version(const toml::node& node) const {
    if (node.value<std::int64_t>() == kConfigVersion) return {};
    return at(node).invalid(
        fmt::format("is not supported: this labport reads version {}.", kConfigVersion));
  }

  [[nodiscard]] Result<std::string> text_of(const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    return at(node).invalid("takes text in quotes here.");
  }

  // One text or an array of them, with commas between.
  [[nodiscard]] Result<std::string> list_of(const toml::node& node) const {
    if (!node.is_array()) return text_of(node);
    std::vector<std::string> texts;
    for (const toml::node& item : *node.as_array()) texts.push_back(TRY(text_of(item)));
    return join(texts, ",");
  }

  // No shell has expanded the text, so `~/` is expanded here.
  [[nodiscard]] std::string resolve_path(const std::string& text) const {
    return text.contains("://") ? text : (path_.parent_path() / with_home_expanded(text)).native();
  }

  void add(const toml::node& node, std::string text, std::string id = "") const {
    GivenValue value = at(node);
    value.id = std::move(id);
    value.text = std::move(text);
    given_.add(std::move(value));
  }

  [[nodiscard]] Result<void> add_option(Option::Kind kind, const toml::node& node) const {
    switch (kind) {
      case Option::Kind::text:
      case Option::Kind::list:
        if (std::string text = TRY(list_of(node)); !text.empty()) add(node, std::move(text));
        break;
      case Option::Kind::boolean:
        if (!node.is_boolean()) return at(node).invalid("takes true or false.");
        if (node.value_or(false)) add(node, "true");
        break;
      case Option::Kind::path:
        add(node, resolve_path(TRY(text_of(node))));
        break;
      case Option::Kind::paths_by_id:
        return add_entries(node, true);
      case Option::Kind::urls_by_id:
        // The key turns its toolset on, whether or not it names a server.
        if (!node.is_boolean() || node.value_or(false)) add(node, "");
        if (!node.is_boolean()) return add_entries(node, false);
        break;
    }
    return {};
  }

  // A table, or ID=VALUE as the flag takes it, alone or in an array.
  // NOLINTNEXTLINE(misc-no-recursion): the TOML parser bounds the depth.
  [[nodiscard]] Result<void> add_entries(const toml::node& node, bool are_paths) const {
    const auto add_entry = [&](const toml::node& place, std::string_view id,
                               const std::string& text) -> Result<void> {
      if (id.empty() || text.empty()) return at(place).invalid("takes a table, or ID=VALUE.");
      add(place, are_paths ? resolve_path(text) : text, std::string(id));
      return {};
    };
    if (const toml::table* table = node.as_table()) {
      for (const auto& [id, value] : *table) {
        TRY(value.is_table() && key_ == kCatalogueOption.key
                ? add_catalogue_table(id.str(), *value.as_table())
                : add_entry(value, id.str(), TRY(text_of(value))));
      }
      return {};
    }
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& item : *array) TRY(add_entries(item, are_paths));
      return {};
    }
    const std::string pair = TRY(text_of(node));
    const std::size_t equals = pair.find('=');
    return add_entry(node, pair.substr(0, equals),
                     pair.contains('=') ? pair.substr(equals + 1) : "");
  }

  [[nodiscard]] Result<void> add_catalogue_table(std::string_view id,
                                                 const toml::table& table) const {
    GivenValue value = at(table);
    value.id = id;
    std::ostringstream text;
    text << toml::json_formatter(table);
    Result<json::value> options = parse_json(text.view());
    if (!options || id.empty()) return value.invalid("takes a table of options under an id.");
    value.options = std::move(options->as_object());
    resolve_files(value.options);
    value.text = string_at(value.options, "file").value_or("");
    if (value.text.empty()) return value.invalid(R"(needs a file, as in file = "donors.csv".)");
    given_.add(std::move(value));
    return {};
  }

  // NOLINTNEXTLINE(misc-no-recursion): the TOML parser bounds the depth.
  void resolve_files(json::object& options) const {
    for (auto& entry : options) {
      json::value& value = entry.value();
      if (value.is_object()) resolve_files(value.get_object());
      if (entry.key() == "file" && value.is_string())
        value = resolve_path(std::string(value.get_string()));
    }
  }

  [[nodiscard]] Result<void> add_variables(const toml::node& node) const {
    if (!node.is_table()) return at(node).invalid("must be a table.");
    for (const auto& [name, value] : *node.as_table()) {
      if (!is_our_variable(name.str())) {
        return at(value).invalid(fmt::format("has {}, which is not labport's.", quote(name.str())));
      }
      const std::string text =
          value.is_boolean() ? fmt::to_string(value.value_or(false)) : TRY(list_of(value));
      given_.add_variable(name.str(), text, at(value).place);
    }
    return {};
  }

  const std::filesystem::path& path_;
  Origin origin_;
  std::string key_;
  GivenValues& given_;
};

Result<toml::table> parse_toml(const std::filesystem::path& path) try {
  return toml::parse_file(path.native());
} catch (const toml::parse_error& error) {
  // The parser's own description may quote a value.
  return fail(kInvalidSetting,
              "{}, line {}, column {}: this is not valid TOML in UTF-8. Put text in quotes, and a "
              "path with backslashes in single quotes.",
              path.native(), error.source().begin.line, error.source().begin.column);
}

}  // namespace

Result<void> read_config_file(const std::filesystem::path& path, Origin origin,
                              GivenValues& given) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) {
    return fail(kInvalidSetting, "--config names {}, which is not a file.", quote(path.native()));
  }
  given.add_file(path, origin);
  const toml::table file = TRY(parse_toml(path));
  // A newer file's other keys may be unknown, and its version is the error that helps.
  if (const toml::node* version = file.get("version")) {
    TRY(KeyReader(path, origin, "version", given).read(*version));
  }
  std::set<std::string> seen;
  for (const auto& [spelling, node] : file) {
    std::string key = to_lower(spelling.str());
    std::ranges::replace(key, '-', '_');
    const KeyReader reader(path, origin, key, given);
    if (!seen.insert(key).second) return reader.at(node).invalid("is set twice.");
    TRY(reader.read(node));
  }
  return {};
}

std::vector<std::string> config_keys() {
  std::vector<std::string> keys{"version", "variables"};
  for (const Option& option : kOptions) keys.emplace_back(option.key);
  return keys;
}

std::string toml_text(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return std::move(out).str();
}

}  // namespace labport::app
