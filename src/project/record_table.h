// The one table of a project's database, version 1.
#pragma once

#include <functional>

#include "project/database.h"
#include "project/folder.h"
#include "project/record.h"

namespace labport::project {

// A record of a list or, if that is damaged, the error that says so.
struct Listed {
  std::string name;
  Result<Record> record;
};

// One connection to the table. Records that have expired are never found or listed.
class RecordTable {
 public:
  // Nothing if the folder has no project yet. Both fail with `project_damaged` or
  // `project_too_new`, and then change nothing.
  [[nodiscard]] static Result<std::optional<RecordTable>> for_reading(const Folder& folder);
  // Makes the project if need be.
  [[nodiscard]] static Result<RecordTable> for_writing(const Folder& folder);

  [[nodiscard]] Result<std::vector<std::string>> owners();

  // Reads the whole database. Fails with `project_damaged`.
  [[nodiscard]] Result<void> check_integrity();

  // Between these two, no other connection can write.
  [[nodiscard]] Result<void> begin() { return database_.execute("BEGIN IMMEDIATE"); }
  [[nodiscard]] Result<void> commit();

  [[nodiscard]] Result<bool> contains(const Key& key);
  // Fails with `saved_work_damaged` if the record is not as it was written.
  [[nodiscard]] Result<std::optional<Record>> find(const Key& key);
  // In the order of their names, from the `offset`th, until `visit` gives false.
  [[nodiscard]] Result<void> list(const std::string& owner, Kind kind, std::int64_t offset,
                                  const std::function<bool(Listed)>& visit);
  [[nodiscard]] Result<std::int64_t> bytes_of(const std::string& owner);
  [[nodiscard]] Result<bool> has_expired_record();
  [[nodiscard]] Result<bool> has_file(const std::string& file_id);

  // The key must be free.
  [[nodiscard]] Result<void> insert(const Record& record);
  // These two give the ids of the files that the deleted records had.
  [[nodiscard]] Result<std::vector<std::string>> erase(const Key& key);
  [[nodiscard]] Result<std::vector<std::string>> erase_some_expired();

 private:
  explicit RecordTable(Database database) : database_(std::move(database)) {}

  [[nodiscard]] static Result<RecordTable> open(const Folder& folder, Database::Access access);

  Database database_;
};

// `saved_work_damaged`. `what` ends the sentence.
[[nodiscard]] std::unexpected<Error> damaged(const Key& key, std::string_view what);

}  // namespace labport::project
