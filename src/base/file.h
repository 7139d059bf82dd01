// Open files, and telling whether one has changed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/work.h"

namespace labport {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int descriptor) : descriptor_(descriptor) {}
  Fd(Fd&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd();

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

struct Pipe {
  Fd read_end;
  Fd write_end;
};

// Writes every byte. `name` is for the error's message.
[[nodiscard]] Result<void> write_all(int descriptor, std::string_view bytes, std::string_view name);

// What the file system says about one state of a file.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;

  [[nodiscard]] static Result<FileStamp> of(const fs::path& path);

  // `size:mtime_ns:ctime_ns`, as clients see it.
  [[nodiscard]] std::string revision() const;

  auto operator<=>(const FileStamp&) const = default;
};

// A regular file, open for reading from any number of threads.
//
// It is read, not mapped: a mapped file that shrank would end the process.
class SourceFile {
 public:
  // `name` is what messages and results call the file. A link at `path` is refused.
  [[nodiscard]] static Result<SourceFile> open(const fs::path& path, std::string name);

  // Fills `out`, unless the file ends first. Returns the bytes read.
  [[nodiscard]] Result<std::size_t> read_at(std::uint64_t offset, std::span<char> out) const;
  [[nodiscard]] Result<std::string> read_text(std::uint64_t offset, std::size_t size) const;

  // Fails with `file_changed` if the file was written, replaced or removed since open().
  [[nodiscard]] Result<void> check_unchanged() const;

  // `result`, unless the file has changed: that would explain a failure and void a success.
  template <class T>
  [[nodiscard]] Result<T> if_unchanged(Result<T> result) const {
    TRY(check_unchanged());
    return result;
  }

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const FileStamp& stamp() const { return stamp_; }

 private:
  SourceFile(Fd descriptor, fs::path path, std::string name, FileStamp stamp);

  Fd descriptor_;
  fs::path path_;
  std::string name_;
  FileStamp stamp_;
};

// Hands a file's bytes to `take` in pieces. Fails with `file_changed` if it changes meanwhile.
[[nodiscard]] Result<void> copy_bytes(const SourceFile& file, const Work& work,
                                      const std::function<Result<void>(std::string_view)>& take);

}  // namespace labport
