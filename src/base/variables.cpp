#include "base/variables.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>

#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

constexpr std::array<std::string_view, 6> kOurPrefixes{"LABPORT_", "MCP_",      "OAUTH_",
                                                       "BRAPI_",   "ARRANGER_", "CANVAS_"};

// Without its quotes or its comment. Nothing if a quote is left open, or followed by more.
std::optional<std::string_view> bare_value(std::string_view text) {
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

void Variables::add(std::string_view name, std::string_view value) {
  const std::string_view bare = trim(value);
  if (!bare.empty() && !(bare.starts_with("${") && bare.ends_with('}')))
    values_.emplace(name, value);
}

bool Variables::is_ours(std::string_view name) {
  return std::ranges::any_of(kOurPrefixes, [&](auto ours) { return name.starts_with(ours); });
}

Variables Variables::of_process() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (const std::size_t equals = assignment.find('='); equals != std::string_view::npos) {
      variables.add(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
  }
  return variables;
}

Result<void> Variables::add_file(const std::filesystem::path& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return {};
  std::ifstream file(path);
  if (!file) return fail(kInvalidSetting, "{} cannot be read.", path.string());
  std::map<std::string, std::string> found;  // A later line replaces an earlier.
  std::string whole;
  for (int number = 1; std::getline(file, whole); ++number) {
    std::string_view line = whole;
    for (const std::string_view opening : {"\xEF\xBB\xBF", "export "}) {
      line = trim(line.starts_with(opening) ? line.substr(opening.size()) : line);
    }
    const std::size_t equals = line.find('=');
    const std::string_view name = trim(line.substr(0, equals));
    const bool assigns =
        equals != std::string_view::npos && !name.contains(' ') && !name.contains('#');
    if (const auto value = assigns ? bare_value(line.substr(equals + 1)) : std::nullopt) {
      found[std::string(name)] = *value;
    } else if (is_ours(name)) {
      return fail(kInvalidSetting, "Line {} of {} is not NAME=value.", number, path.string());
    }
  }
  for (const auto& [name, value] : found) add(name, value);
  return {};
}

std::optional<std::string> Variables::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> Variables::names() const {
  return values_ | std::views::keys | std::ranges::to<std::vector>();
}

std::string Variables::spelling_of(std::string_view name) {
  std::string spelt(name);
  for (char& c : spelt) {
    if (c == '-' || c == '.') c = '_';
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return spelt;
}

std::vector<std::string> Variables::list(std::string_view name) const {
  std::string all = text(name).value_or("");
  std::ranges::replace(all, ',', ' ');
  std::vector<std::string> parts;
  for (const auto part : std::views::split(all, ' ')) {
    const std::string_view bare = trim(std::string_view(part));
    if (!bare.empty()) parts.emplace_back(bare);
  }
  return parts;
}

Result<std::string> Variables::choice(std::string_view name,
                                      const std::vector<std::string>& choices) const {
  std::string value = to_lower(trim(text(name).value_or(choices.front())));
  if (std::ranges::contains(choices, value)) return value;
  return fail(kInvalidSetting, "{} is {}, but must be one of {}.", name, quote(value),
              join(choices, ", "));
}

Result<void> Variables::read(std::string_view name, bool& to) const {
  if (!text(name)) return {};
  const std::string value = TRY(choice(name, {"true", "false", "1", "0"}));
  to = value == "true" || value == "1";
  return {};
}

Result<void> Variables::read(std::string_view name, std::size_t& to, std::int64_t min,
                             std::int64_t max) const {
  const auto given = text(name);
  if (!given) return {};
  std::string digits = *given;
  std::erase(digits, '_');  // As in 10_000.
  const auto number = parse_integer(digits);
  if (!number || *number < min || *number > max) {
    return fail(kInvalidSetting, "{} is {}, but must be a whole number from {} to {}.", name,
                quote(*given), min, max);
  }
  to = static_cast<std::size_t>(*number);
  return {};
}

Result<void> Variables::read(std::string_view name, std::chrono::milliseconds& to,
                             std::int64_t min) const {
  // Added to a clock that counts nanoseconds, it must not overflow.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(10);
  auto count = static_cast<std::size_t>(to.count());
  TRY(read(name, count, min, kLongest.count()));
  to = std::chrono::milliseconds(count);
  return {};
}

}  // namespace labport
