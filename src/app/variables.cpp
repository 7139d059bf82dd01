#include "app/variables.h"

#include <unistd.h>

#include "base/reasons.h"
#include "base/text.h"

namespace labport::app {

Variables Variables::of_process() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::size_t equals = assignment.find('=');
    if (equals != std::string_view::npos && equals + 1 < assignment.size()) {
      variables.values_.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
  }
  return variables;
}

std::optional<std::string> Variables::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

Result<void> Variables::read(std::string_view name, std::size_t& to, std::int64_t min,
                             std::int64_t max) const {
  const auto given = text(name);
  if (!given) return {};
  const auto number = parse_integer(*given);
  if (!number || *number < min || *number > max) {
    return fail(kInvalidSetting, "{} is {}, but must be a whole number from {} to {}.", name,
                quote(*given), min, max);
  }
  to = static_cast<std::size_t>(*number);
  return {};
}

}  // namespace labport::app
