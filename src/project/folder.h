// The files of a project, and the order of writing that keeps them whole through a crash.
//
// A file of rows is written and synced before its record is committed, and deleted after its record
// has gone. For that time its writer holds a Mark. A mark that nobody holds was left by a dead
// writer, and only then is a file without a record deleted.
#pragma once

#include <functional>

#include "base/file.h"
#include "base/work.h"
#include "project/record.h"

namespace labport::project {

inline constexpr std::string_view kDatabaseName = "labport-project.sqlite";

// A locked, empty file that names a file of rows. If it is destroyed without settle(), it stays.
class Mark {
 public:
  [[nodiscard]] const std::string& file_id() const { return file_id_; }

  // Deletes the file of rows unless it has a record, and then the mark.
  void settle(bool has_record) const;

 private:
  friend class Folder;
  Mark(Fd lock, fs::path path, std::string file_id, fs::path file)
      : lock_(std::move(lock)),
        path_(std::move(path)),
        file_id_(std::move(file_id)),
        file_(std::move(file)) {}

  Fd lock_;
  fs::path path_;
  std::string file_id_;
  fs::path file_;
};

class Folder {
 public:
  explicit Folder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path database() const { return path_ / kDatabaseName; }
  [[nodiscard]] fs::path file_of(const std::string& id) const;

  // False if nothing was ever saved. Fails with `project_damaged` if only the database is missing.
  [[nodiscard]] Result<bool> has_database() const;
  // Whether SQLite's write-ahead log holds anything.
  [[nodiscard]] bool has_log() const;

  // Makes the folder and its database, unless another process is first.
  [[nodiscard]] Result<void> create(std::string_view database_image) const;

  [[nodiscard]] Result<Mark> mark(const std::string& file_id) const;
  // Takes over the marks of dead writers.
  [[nodiscard]] std::vector<Mark> abandoned_marks() const;

  // Copies `rows` to the marked file, and syncs it.
  [[nodiscard]] Result<RowsFile> write(const Mark& mark, const SourceFile& rows,
                                       const Work& work) const;

 private:
  fs::path path_;
};

// Whether `path` is the database of some project, or holds its rows.
[[nodiscard]] bool is_project_storage(const fs::path& path);

}  // namespace labport::project
