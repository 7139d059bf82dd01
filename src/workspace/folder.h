// An owner's private directory and the files in it, each deleted when its last user lets go.
#pragma once

#include <memory>
#include <stop_token>

#include "base/temp_directory.h"

namespace labport::workspace {

// Thread-safe.
class Folder {
 public:
  [[nodiscard]] static Result<std::shared_ptr<Folder>> create(std::shared_ptr<TempDirectory> root);

  Folder(std::shared_ptr<TempDirectory> root, fs::path path)
      : root_(std::move(root)), path_(std::move(path)) {}
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  Folder(Folder&&) = delete;
  Folder& operator=(Folder&&) = delete;
  ~Folder();

  [[nodiscard]] const fs::path& path() const { return path_; }

  // Stops the work that is under way for its owner, who is gone.
  void close() { closing_.request_stop(); }
  [[nodiscard]] std::stop_token closed() const { return closing_.get_token(); }

 private:
  std::shared_ptr<TempDirectory> root_;
  fs::path path_;
  std::stop_source closing_;
};

// An unused name in a folder. Whatever comes to be there goes with this object.
class TempPath {
 public:
  explicit TempPath(std::shared_ptr<Folder> folder);
  TempPath(TempPath&&) noexcept = default;
  TempPath& operator=(TempPath&&) = delete;
  TempPath(const TempPath&) = delete;
  TempPath& operator=(const TempPath&) = delete;
  ~TempPath();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] const std::shared_ptr<Folder>& folder() const { return folder_; }

 private:
  std::shared_ptr<Folder> folder_;
  fs::path path_;
};

}  // namespace labport::workspace
