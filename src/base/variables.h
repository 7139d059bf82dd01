#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace labport {

// Environment variables, read once. An empty one counts as unset, as does a `${placeholder}` that a
// host failed to fill in.
//
// Each read() sets `to` if the variable is set, and fails with `invalid_setting` if its value is
// not of that kind, or out of range.
class Variables {
 public:
  [[nodiscard]] static Variables of_process();

  // Adds the `NAME=value` lines of a .env file, if there is one, beneath what is set already. The
  // file may be another program's too, so a bad line is an error only if it looks meant for us.
  [[nodiscard]] Result<void> add_file(const std::filesystem::path& path);

  // Beneath what is set already.
  void add(std::string_view name, std::string_view value);
  void remove(const std::string& name) { values_.erase(name); }

  // Whether the name begins as those of labport and the replaced servers do.
  [[nodiscard]] static bool is_ours(std::string_view name);

  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

  // Of those that are set, in order.
  [[nodiscard]] std::vector<std::string> names() const;

  // The parts between commas or spaces.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;

  // One of `choices`, of which the first is the default.
  [[nodiscard]] Result<std::string> choice(std::string_view name,
                                           const std::vector<std::string>& choices) const;

  [[nodiscard]] Result<void> read(std::string_view name, bool& to) const;
  [[nodiscard]] Result<void> read(std::string_view name, std::size_t& to, std::int64_t min = 1,
                                  std::int64_t max = kMaxSafeInteger) const;
  [[nodiscard]] Result<void> read(std::string_view name, std::chrono::milliseconds& to,
                                  std::int64_t min = 1) const;

  // `name` as a part of a variable's name: in upper case, with _ for - and dots.
  [[nodiscard]] static std::string spelling_of(std::string_view name);

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace labport
