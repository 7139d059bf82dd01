#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

namespace labport::app {

// Environment variables, read once. An empty one counts as unset.
class Variables {
 public:
  [[nodiscard]] static Variables of_process();

  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

  // Sets `to` if the variable is set. Fails with `invalid_setting` unless it is a number in range.
  [[nodiscard]] Result<void> read(std::string_view name, std::size_t& to, std::int64_t min,
                                  std::int64_t max = kMaxSafeInteger) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace labport::app
