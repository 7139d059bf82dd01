#include "app/settings/variables.h"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <map>
#include <ranges>
#include <sstream>

#include "app/settings/table.h"
#include "base/reasons.h"
#include "base/text.h"
#include "base/variable_name.h"

namespace labport::app {
namespace {

// MCP hosts and other programs have variables with the shared prefixes too.
constexpr std::array<std::string_view, 3> kOwnPrefixes{"LABPORT_", "BRAPI_", "ARRANGER_"};
constexpr std::array<std::string_view, 3> kSharedPrefixes{"MCP_", "OAUTH_", "CANVAS_"};

bool has_prefix(std::string_view name, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool is_in_table(std::string_view name) {
  return std::ranges::any_of(variable_names(), [&](const std::string& known) {
    return name == known || placeholder_in(name, known).has_value();
  });
}

// The variable that `name` is a misspelling of, if any.
std::optional<std::string> intended_variable(const std::string& name) {
  constexpr std::size_t kMostEdits = 2;
  constexpr std::size_t kShortest = 12;  // In a shorter name, two edits make another word.
  constexpr std::size_t kLongest = 100;
  if (name.size() < kShortest || name.size() > kLongest) return std::nullopt;
  const auto distance = [&](const std::string& known) { return edit_distance(name, known); };
  const std::string nearest = std::ranges::min(variable_names(), {}, distance);
  return distance(nearest) <= kMostEdits ? std::optional(nearest) : std::nullopt;
}

// Why the variable has no effect, as the end of a sentence. Nothing if that needs no warning.
std::optional<std::string> why_ignored(const GivenValue& value) {
  if (is_in_table(value.name) || std::ranges::contains(kOptions, value.name, &Option::key) ||
      value.place.origin == Origin::flag) {
    return std::nullopt;
  }
  if (const auto meant = intended_variable(variable_spelling(value.name))) {
    return fmt::format(". Did you mean {}?", *meant);
  }
  if (value.place.origin == Origin::environment && has_prefix(value.name, kSharedPrefixes)) {
    return std::nullopt;
  }
  return ": labport has no such setting.";
}

// The value of a .env line without its quotes or comment. Nothing if a quote is left open, or is
// followed by more text.
std::optional<std::string_view> unquoted(std::string_view text) {
  const std::string_view value = trim(text);
  if (!value.starts_with('"') && !value.starts_with('\'')) {
    return trim(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  }
  const std::size_t closing = value.find(value.front(), 1);
  if (closing == std::string_view::npos) return std::nullopt;
  const std::string_view rest = trim(value.substr(closing + 1));
  if (!rest.empty() && !rest.starts_with('#')) return std::nullopt;
  return value.substr(1, closing - 1);
}

}  // namespace

bool is_our_variable(std::string_view name) {
  return has_prefix(name, kOwnPrefixes) || has_prefix(name, kSharedPrefixes) ||
         std::ranges::contains(variable_names(), name);
}

void read_environment(GivenValues& given) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::size_t equals = assignment.find('=');
    const std::string_view name = assignment.substr(0, equals);
    if (equals == std::string_view::npos || !is_our_variable(name)) continue;
    given.add_variable(name, assignment.substr(equals + 1), {.origin = Origin::environment});
  }
}

Result<void> read_env_file(const std::filesystem::path& path, Origin origin, GivenValues& given) {
  std::ifstream file(path);
  if (std::error_code absent; !file || std::filesystem::is_directory(path, absent)) {
    return fail(kInvalidSetting, "The settings file {} cannot be read.", quote(path.native()));
  }
  given.add_file(path, origin);
  std::map<std::string, GivenValue> last;  // A later line replaces an earlier one.
  std::string contents(std::istreambuf_iterator<char>(file), {});
  boost::replace_all(contents, "\r\n", "\n");
  std::ranges::replace(contents, '\r', '\n');
  std::istringstream lines(contents);
  std::string whole;
  for (std::size_t number = 1; std::getline(lines, whole); ++number) {
    std::string_view line = whole;
    for (const std::string_view opening : {"\xEF\xBB\xBF", "export "}) {
      line = trim(line.starts_with(opening) ? line.substr(opening.size()) : line);
    }
    const std::size_t equals = line.find('=');
    const std::string name(trim(line.substr(0, equals)));
    // A file that the user named is meant for labport, so a near miss in it gets a warning.
    const bool is_near_miss = origin == Origin::env_file && !name.starts_with('#') &&
                              equals != std::string_view::npos &&
                              intended_variable(variable_spelling(name));
    if (!is_our_variable(name) && !is_near_miss) continue;
    const bool assigns =
        equals != std::string_view::npos && !name.contains(' ') && !name.contains('#');
    const auto text = assigns ? unquoted(line.substr(equals + 1)) : std::nullopt;
    if (!text) {
      return fail(kInvalidSetting, "Line {} of {} is not NAME=value.", number, path.native());
    }
    last[name] = {.text = std::string(*text),
                  .place = {.origin = origin, .file = path, .line = number}};
  }
  for (const auto& [name, value] : last) given.add_variable(name, value.text, value.place);
  return {};
}

std::vector<std::string> ignored_variables(const GivenValues& given) {
  std::vector<std::string> warnings;
  for (const GivenValue& value : given.all()) {
    if (const auto why = why_ignored(value))
      warnings.push_back(value.remark("has no effect" + *why));
  }
  return warnings;
}

}  // namespace labport::app
