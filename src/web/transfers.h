#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "base/error.h"
#include "base/temp_directory.h"

namespace labport::web {

// A private folder for one file, deleted when the last holder lets go.
class TransferFolder {
 public:
  TransferFolder(std::shared_ptr<TempDirectory> parent, std::string id)
      : parent_(std::move(parent)), id_(std::move(id)) {}
  TransferFolder(const TransferFolder&) = delete;
  TransferFolder& operator=(const TransferFolder&) = delete;
  TransferFolder(TransferFolder&&) = delete;
  TransferFolder& operator=(TransferFolder&&) = delete;
  ~TransferFolder();

  [[nodiscard]] fs::path path() const { return parent_->path() / id_; }
  [[nodiscard]] const std::string& id() const { return id_; }

 private:
  std::shared_ptr<TempDirectory> parent_;
  std::string id_;
};

// Files on their way from a browser (uploads) or to one (downloads). They travel in pieces, so
// memory does not grow with them, and they lie in a temporary directory that no data root shows.
//
// Each has an id that cannot be guessed, and an owner: to anyone else it is `transfer_not_found`.
// It is deleted after `lifetime`, even on an idle server. An owner's oldest make room for their
// newest, since the person still has the file, or can ask for it again. Thread-safe. Every function
// may wait for the disk.
class Transfers {
 public:
  using Folder = std::shared_ptr<const TransferFolder>;

  static constexpr std::size_t kPieceBytes = std::size_t{4} << 20U;
  static constexpr std::size_t kMostFilesOfOwner = 100;
  // As multiples of the largest upload.
  static constexpr std::uint64_t kOwnerShare = 4;
  static constexpr std::uint64_t kAllUploads = 16;

  explicit Transfers(std::uint64_t largest_upload,
                     std::chrono::milliseconds lifetime = std::chrono::hours(24))
      : largest_upload_(largest_upload), lifetime_(lifetime) {}

  // Gives the id. Fails with `upload_too_large`, `uploads_full`, or `bad_transfer` for a name that
  // is not a plain file's.
  [[nodiscard]] Result<std::string> begin_upload(const std::string& owner, const std::string& name,
                                                 std::uint64_t size);
  // Pieces come in order, and may not pass the size that was announced.
  [[nodiscard]] Result<void> append(const std::string& owner, std::string_view id,
                                    std::uint64_t offset, std::string_view bytes);
  // Where a whole upload lies, under its own name.
  [[nodiscard]] Result<Folder> upload(const std::string& owner, std::string_view id);

  // An empty folder to write a download into. Its id finds nothing until add_download().
  [[nodiscard]] Result<Folder> new_folder();
  [[nodiscard]] Result<void> add_download(const std::string& owner, Folder folder,
                                          const std::string& name);
  // Reading the last piece deletes the download.
  [[nodiscard]] Result<std::string> read_piece(const std::string& owner, std::string_view id,
                                               std::uint64_t offset);

 private:
  enum class Direction : std::uint8_t { upload, download };

  struct Entry {
    std::string owner;
    Direction direction{};
    Folder folder;
    std::string name;
    std::uint64_t size = 0;
    std::uint64_t received = 0;
    std::chrono::steady_clock::time_point added_at = std::chrono::steady_clock::now();
  };
  using Entries = std::list<Entry>;

  // These two need mutex_.
  [[nodiscard]] Result<Entries::iterator> find(const std::string& owner, std::string_view id,
                                               Direction direction);
  void make_room(const std::string& owner, std::uint64_t size);

  // Runs until it is stopped.
  void delete_expired(const std::stop_token& stop);

  const std::uint64_t largest_upload_;
  const std::chrono::milliseconds lifetime_;
  std::mutex mutex_;                          // Guards all below.
  std::shared_ptr<TempDirectory> directory_;  // Made when first needed.
  Entries entries_;                           // Oldest first.
  std::jthread sweeper_;                      // Last, so that it ends before the rest goes.
};

}  // namespace labport::web
