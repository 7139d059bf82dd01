#include "project/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/crypto.h"
#include "base/file_content.h"
#include "base/locked_file.h"
#include "base/reasons.h"
#include "project/reasons.h"

namespace labport::project {
namespace {

constexpr std::string_view kRowsFolder = "dataframes";
constexpr std::string_view kMarksFolder = "pending";

std::unexpected<Error> write_failure() {
  if (errno != EACCES && errno != EROFS && errno != EPERM) return fail_errno("write the project");
  return fail(kProjectReadOnly, "The project's folder cannot be written to.");
}

// A name lasts through a power cut only once its directory is synced.
Result<void> sync_directory(const fs::path& path) {
  const Fd directory(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some network file systems cannot sync a directory, and need not.
  if (directory && (::fsync(directory.get()) == 0 || errno == EINVAL)) return {};
  return write_failure();
}

Result<void> make_private_directories(const fs::path& path) {
  fs::path made;
  for (const fs::path& part : fs::absolute(path)) {
    made /= part;
    if (std::error_code absent; fs::is_directory(made, absent)) continue;
    if (::mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) return write_failure();
    TRY(sync_directory(made.parent_path()));
  }
  return {};
}

// Calls `visit` with each entry whose name, up to its last dot, is an id, until it gives false.
void for_each_id(const fs::path& directory, const std::function<bool(const fs::path&)>& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (is_random_id(entry->path().stem().native()) && !visit(entry->path())) return;
  }
}

}  // namespace

void Mark::settle(bool has_record) const {
  if (has_record || ::unlink(file_.c_str()) == 0 || errno == ENOENT) ::unlink(path_.c_str());
}

fs::path Folder::file_of(const std::string& id) const {
  return path_ / kRowsFolder / (id + ".parquet");
}

Result<bool> Folder::has_database() const {
  if (::access(database().c_str(), F_OK) == 0) return true;
  if (errno != ENOENT && errno != ENOTDIR) return fail_errno("open the project");
  bool has_rows = false;
  for_each_id(path_ / kRowsFolder, [&](const fs::path& /*file*/) {
    has_rows = true;
    return false;
  });
  if (!has_rows) return false;
  // Another process may have made both since the first look.
  if (::access(database().c_str(), F_OK) == 0) return true;
  return fail(kProjectDamaged, "The project has saved rows, but no {}. Nothing was changed.",
              kDatabaseName);
}

bool Folder::has_log() const {
  const Result<FileStamp> log = FileStamp::of(database() += "-wal");
  return log && log->size > 0;
}

Result<void> Folder::create(std::string_view database_image) const {
  TRY(make_private_directories(path_));
  if (::access(path_.c_str(), W_OK) != 0) return write_failure();
  AtomicFile draft = TRY(AtomicFile::create(database()));
  TRY(draft.append(database_image));
  if (Result<void> named = std::move(draft).publish(); !named && !named.error().is(kFileExists)) {
    return named;
  }
  // The folder may be one that others can read.
  ::chmod(database().c_str(), 0600);
  return sync_directory(path_);
}

Result<Mark> Folder::mark(const std::string& file_id) const {
  TRY(make_private_directories(path_ / kMarksFolder));
  std::optional<LockedFile> lock = create_locked(
      [&] { return path_ / kMarksFolder / fmt::format("{}.{}", file_id, random_id()); }, 0600);
  if (!lock) return write_failure();
  return Mark(std::move(lock->file), std::move(lock->path), file_id, file_of(file_id));
}

std::vector<Mark> Folder::abandoned_marks() const {
  // Each holds a descriptor. Any more wait for the next start.
  constexpr std::size_t kMostAtOnce = 500;
  std::vector<Mark> marks;
  for_each_id(path_ / kMarksFolder, [&](const fs::path& path) {
    if (Fd lock = lock_if_abandoned(path)) {
      const std::string id = path.stem();
      marks.push_back(Mark(std::move(lock), path, id, file_of(id)));
    }
    return marks.size() < kMostAtOnce;
  });
  return marks;
}

Result<RowsFile> Folder::write(const Mark& mark, const SourceFile& rows, const Work& work) const {
  TRY(make_private_directories(path_ / kRowsFolder));
  const Fd file(::open(mark.file_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return write_failure();
  ContentHasher checksum;
  TRY(copy_bytes(rows, work, [&](std::string_view bytes) {
    checksum.update(bytes);
    return write_all(file.get(), bytes, "the project");
  }));
  if (::fsync(file.get()) != 0) return write_failure();
  TRY(sync_directory(path_ / kRowsFolder));
  return RowsFile{.id = mark.file_id(),
                  .size_bytes = static_cast<std::int64_t>(rows.stamp().size),
                  .checksum = checksum.finish()};
}

bool is_project_storage(const fs::path& path) {
  if (path.filename().native().starts_with(kDatabaseName)) return true;
  return (path.filename() == kRowsFolder || path.filename() == kMarksFolder) &&
         ::access((path.parent_path() / kDatabaseName).c_str(), F_OK) == 0;
}

}  // namespace labport::project
