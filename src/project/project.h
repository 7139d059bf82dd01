// What users keep: records in SQLite, and for a dataframe its rows in a Parquet file.
//
// A change is whole or absent whenever a process dies, and is on disk once its function returns.
// Any number of threads and processes may use one project. Each function opens the database for
// itself, so it sees what others have saved, and the folder can be copied whenever none runs.
//
// Every function may fail with `project_damaged` or `project_too_new`, having changed nothing.
#pragma once

#include <atomic>
#include <functional>

#include "base/caller.h"
#include "project/record_table.h"

namespace labport::project {

struct PutOptions {
  bool replace = false;              // Else a name that is taken fails with `already_saved`.
  const SourceFile* rows = nullptr;  // The project keeps a copy.
};

// A record, with its file of rows open. A later drop or replacement does not take that away.
class OpenRecord {
 public:
  OpenRecord(Record record, SourceFile rows) : record_(std::move(record)), rows_(std::move(rows)) {}

  // Hands the rows to `take` in pieces, and then fails with `saved_work_damaged` unless they were
  // the bytes that were saved.
  [[nodiscard]] Result<void> read(const Work& work,
                                  const std::function<Result<void>(std::string_view)>& take) const;

  [[nodiscard]] const Record& record() const { return record_; }

 private:
  Record record_;
  SourceFile rows_;
};

class Project {
 public:
  // The folder is made at the first put(). `user_bytes` bounds the part of each owner but the
  // local one.
  Project(fs::path folder, std::int64_t user_bytes)
      : folder_(std::move(folder)), user_bytes_(user_bytes) {}

  [[nodiscard]] const fs::path& path() const { return folder_.path(); }

  // Whether anything was ever saved there.
  [[nodiscard]] bool exists() const { return folder_.has_database().value_or(true); }

  // Gives the record as it was stored.
  [[nodiscard]] Result<Record> put(Record record, const PutOptions& options, const Work& work);

  // False if there was none. A damaged record can be removed and replaced like any other.
  [[nodiscard]] Result<bool> remove(const Key& key);

  // Frees the disk of records that have expired, which nothing finds even before this has run.
  [[nodiscard]] Result<void> remove_expired();

  [[nodiscard]] Result<bool> contains(const Key& key) const;
  // These two fail with `saved_work_damaged`. open() is for a record that has rows.
  [[nodiscard]] Result<std::optional<Record>> find(const Key& key) const;
  [[nodiscard]] Result<std::optional<OpenRecord>> open(const Key& key) const;

  // In the order of their names, from the `offset`th, until `visit` gives false. A file of rows
  // that is missing or has another size counts as damage, but no rows are read.
  [[nodiscard]] Result<void> list(const std::string& owner, Kind kind,
                                  const std::function<bool(Listed)>& visit,
                                  std::int64_t offset = 0) const;

  // All who have saved anything.
  [[nodiscard]] Result<std::vector<std::string>> owners() const;

  // Reads the whole database, but no file of rows.
  [[nodiscard]] Result<void> check_integrity() const;

  // Deletes what dead writers left. It does nothing to a project that is damaged or too new.
  void remove_leftovers() const;

 private:
  [[nodiscard]] Result<RecordTable> open_for_writing();
  // Commits the open transaction, and then deletes the files.
  [[nodiscard]] Result<void> commit(RecordTable& table, const std::vector<std::string>& file_ids);
  [[nodiscard]] Result<void> check_room(RecordTable& table, const std::string& owner) const;
  [[nodiscard]] Result<Record> write(Record record, const PutOptions& options, const Work& work);

  Folder folder_;
  std::int64_t user_bytes_;
  std::atomic<bool> checked_ = false;  // The whole database is checked before the first change.
};

// Whose part of a project a caller has: the local user's, or a signed-in user's own. Nothing for
// an anonymous caller over HTTP, who can neither save nor see what is saved.
[[nodiscard]] std::optional<std::string> owner_of(const Caller& caller);

[[nodiscard]] std::unexpected<Error> no_project();

// As owner_of(), for a change. Fails with `project_unset` if `project` is null, or
// `sign_in_to_save`.
[[nodiscard]] Result<std::string> saving_owner(const Project* project, const Caller& caller);

}  // namespace labport::project
