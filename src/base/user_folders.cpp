#include "base/user_folders.h"

#include <cstdlib>

namespace labport {
namespace {

// The XDG specification says to ignore a relative path.
std::optional<fs::path> absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  if (value == nullptr || !fs::path(value).is_absolute()) return std::nullopt;
  return value;
}

}  // namespace

fs::path with_home_expanded(const fs::path& path) {
  const std::optional<fs::path> home = absolute_path_in("HOME");
  if (!home || path.empty() || *path.begin() != "~") return path;
  return home->native() + path.native().substr(1);
}

std::optional<fs::path> xdg_folder(const char* variable, const fs::path& under_home) {
  if (std::optional<fs::path> named = absolute_path_in(variable)) return named;
  const std::optional<fs::path> home = absolute_path_in("HOME");
  if (std::error_code absent; !home || !fs::is_directory(*home, absent)) return std::nullopt;
  return *home / under_home;
}

}  // namespace labport
