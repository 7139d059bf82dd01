#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "runtime/log_level.h"

namespace labport::runtime {

struct LogSettings {
  LogLevel least = LogLevel::info;
  std::optional<std::string> directory;  // Without one, there is no file.
  std::uint64_t file_bytes = std::uint64_t{10} << 20U;
  std::size_t older_files = 5;
};

// The file labport.log. When it is full it becomes labport.log.1, and the oldest such file goes.
// Several processes may write it at once, and no line is split.
class LogFile {
 public:
  // Makes the directory and the file if need be. `settings` must name a directory.
  [[nodiscard]] static Result<LogFile> open(const LogSettings& settings);

  // Fails as open() would, but leaves nothing behind: a file that an administrator's check made
  // would be closed to the server's own user.
  [[nodiscard]] static Result<void> check(const LogSettings& settings);

  // Each of `lines` ends with a newline.
  [[nodiscard]] Result<void> append(std::string_view lines) const;

 private:
  explicit LogFile(const LogSettings& settings);

  [[nodiscard]] Result<Fd> open_locked() const;
  [[nodiscard]] Result<void> rotate() const;

  fs::path path_;
  std::uint64_t file_bytes_;
  std::size_t older_files_;
};

}  // namespace labport::runtime
