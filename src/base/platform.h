// All that labport asks of the system beyond POSIX, flock and anonymous mappings. A port to another
// system replaces platform_linux.cpp, and a test keeps such calls out of the other files.
#pragma once

#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace labport::platform {

// Names this program even after its file was replaced. Resolve it before showing it.
[[nodiscard]] fs::path program_path();

// Loads a shared library from beside the program's others, by its name without prefix or ending.
// It is never unloaded. A failure has the reason `if_missing`.
[[nodiscard]] Result<void*> load_library(std::string_view name, const Reason& if_missing);

// Null if the library has no such function.
[[nodiscard]] void* library_symbol(void* library, const char* name);
template <class Function>
[[nodiscard]] Function library_function(void* library, const char* name) {
  // NOLINTNEXTLINE(*-reinterpret-cast): POSIX guarantees this one.
  return reinterpret_cast<Function>(library_symbol(library, name));
}

// The machine's memory, or the limit of this container, service or batch job if that is less.
[[nodiscard]] std::int64_t memory_bytes();

// From now on, this process's allocations fail beyond `bytes` in all.
void limit_memory(std::int64_t bytes);

// Those beyond standard input, output and error. Some may have closed by the time it returns.
[[nodiscard]] std::vector<int> open_descriptors();

// The size of a block from malloc. It is 0 for null.
[[nodiscard]] std::size_t allocated_bytes(void* block);

// Zeroed memory, of which only the pages that are touched cost anything. Empty on failure. Give it
// back with munmap.
[[nodiscard]] std::span<char> map_sparse_memory(std::size_t bytes);

// No end of these survives into another program.
[[nodiscard]] Result<Pipe> open_pipe();
[[nodiscard]] Result<std::array<Fd, 2>> open_socket_pair();

// As send(), but a closed peer raises no signal.
[[nodiscard]] ssize_t send_without_signal(int socket, std::string_view bytes);

// One that nothing else sends, and that sigwait() can receive.
[[nodiscard]] int spare_signal();

[[nodiscard]] FileStamp stamp_of(const struct stat& status);

// A named mark on a file itself, which a file system without extended attributes does not keep.
void set_file_mark(const fs::path& path, const std::string& name);
[[nodiscard]] bool has_file_mark(const fs::path& path, const std::string& name);

// The file of the system's certificate authorities. Empty if there is none.
[[nodiscard]] std::string system_ca_file();

// The command that opens a URL in the user's browser.
[[nodiscard]] std::string_view url_opener();

}  // namespace labport::platform
