#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "base/platform.h"
#include "base/text.h"

namespace labport::platform {

fs::path program_path() {
  constexpr const char* kLink = "/proc/self/exe";
  if (::access(kLink, F_OK) == 0) return kLink;
  // A chroot may have no /proc. The program never changes its working directory.
  // NOLINTNEXTLINE(*-reinterpret-cast, *-int-to-ptr): the kernel passes the name's address.
  return fs::absolute(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)));
}

Result<void*> load_library(std::string_view name, const Reason& if_missing) {
  const std::string file = fmt::format("lib{}.so", name);
  if (void* library = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the message belongs to this thread.
  return fail(if_missing, "Could not load {}: {}.", file, ::dlerror());
}

void* library_symbol(void* library, const char* name) { return ::dlsym(library, name); }

std::int64_t memory_bytes() {
  std::int64_t bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  const auto lower_to = [&](const fs::path& file) {
    if (std::int64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  // Each line is ID:CONTROLLERS:GROUP, and a group's ancestors limit it too.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && !line.contains(":memory:")) continue;
    fs::path folder = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* const name = is_version_2 ? "memory.max" : "memory.limit_in_bytes";
    for (const fs::path& part : fs::path(line.substr(line.rfind(":/") + 1))) {
      if (part != "/") folder /= part;
      lower_to(folder / name);
    }
  }
  return bytes;
}

void limit_memory(std::int64_t bytes) {
  // On Linux this limit counts anonymous mappings too.
  rlimit limit{};
  ::getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(static_cast<rlim_t>(bytes), limit.rlim_max);
  ::setrlimit(RLIMIT_DATA, &limit);
}

std::vector<int> open_descriptors() {
  std::vector<int> descriptors;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
    const auto descriptor = parse_integer(entry.path().filename().native()).value_or(0);
    if (descriptor > STDERR_FILENO) descriptors.push_back(static_cast<int>(descriptor));
  }
  return descriptors;
}

std::size_t allocated_bytes(void* block) { return ::malloc_usable_size(block); }

std::span<char> map_sparse_memory(std::size_t bytes) {
  void* mapping = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return {};
  // Otherwise touching one page could cost the clearing of 2 MiB.
  ::madvise(mapping, bytes, MADV_NOHUGEPAGE);
  return {static_cast<char*>(mapping), bytes};
}

Result<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("create a pipe");
  return Pipe{.read_end = Fd(ends[0]), .write_end = Fd(ends[1])};
}

Result<std::array<Fd, 2>> open_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail_errno("create a pair of sockets");
  }
  return std::array{Fd(ends[0]), Fd(ends[1])};
}

ssize_t send_without_signal(int socket, std::string_view bytes) {
  return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

int spare_signal() { return SIGRTMIN; }

FileStamp stamp_of(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) {
    return (std::int64_t{time.tv_sec} * 1'000'000'000) + time.tv_nsec;
  };
  return {.device = status.st_dev,
          .inode = status.st_ino,
          .size = static_cast<std::uint64_t>(status.st_size),
          .modified_ns = nanoseconds(status.st_mtim),
          .changed_ns = nanoseconds(status.st_ctim)};
}

void set_file_mark(const fs::path& path, const std::string& name) {
  std::ignore = ::lsetxattr(path.c_str(), ("user." + name).c_str(), "1", 1, 0);
}

bool has_file_mark(const fs::path& path, const std::string& name) {
  return ::lgetxattr(path.c_str(), ("user." + name).c_str(), nullptr, 0) >= 0;
}

std::string system_ca_file() {
  // Debian, Red Hat, SUSE and Alpine.
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (::access(file, F_OK) == 0) return file;
  }
  return {};
}

std::string_view url_opener() { return "xdg-open"; }

}  // namespace labport::platform
