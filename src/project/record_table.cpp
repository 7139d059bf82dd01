#include "project/record_table.h"

#include "base/crypto.h"
#include "base/file_content.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "base/reasons.h"
#include "base/text.h"
#include "project/reasons.h"

namespace labport::project {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::int64_t kApplicationId = 0x4C61'6250;  // "LabP"

// Counted for each record beside its bytes, so that their number is bounded too.
constexpr std::int64_t kRecordOverheadBytes = 16'384;

// `details` is last, so that a question about the other columns reads none of it.
constexpr std::string_view kSchema = R"(
CREATE TABLE records (
  owner TEXT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  saved_at INTEGER NOT NULL,
  expires_at INTEGER,
  count INTEGER NOT NULL,
  file TEXT,
  file_bytes INTEGER,
  file_checksum TEXT,
  checksum TEXT NOT NULL,
  note TEXT NOT NULL,
  summary TEXT NOT NULL,
  details TEXT NOT NULL,
  PRIMARY KEY (owner, kind, name)
);
CREATE INDEX records_by_expiry ON records (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX records_by_file ON records (file);
)";

constexpr std::string_view kSelectRecords =
    "SELECT name, saved_at, expires_at, count, file, file_bytes, file_checksum, checksum, note, "
    "summary, details FROM records WHERE owner = ?1 AND kind = ?2 AND "
    "(expires_at IS NULL OR expires_at > ?3) ";

std::int64_t milliseconds_of(Time time) { return time.time_since_epoch().count(); }

std::int64_t now() {
  return milliseconds_of(std::chrono::floor<Time::duration>(Time::clock::now()));
}

// SQLite has no checksums of its own, so a changed byte would be read as a changed type or caveat.
std::string checksum_of(const Record& record, std::string_view details) {
  const RowsFile file = record.file.value_or(RowsFile());
  ContentHasher checksum;
  checksum.update(
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n", record.key.owner,
                  enum_name(record.key.kind), record.key.name, milliseconds_of(record.saved_at),
                  record.expires_at.transform(milliseconds_of).value_or(0), record.count, file.id,
                  file.size_bytes, file.checksum, record.note, record.summary));
  checksum.update(details);
  return checksum.finish();
}

// From a row of kSelectRecords.
Result<Record> record_in(const Rows& row, const std::string& owner, Kind kind) {
  Record record{.key = {.owner = owner, .kind = kind, .name = std::string(row.text(0))},
                .note = std::string(row.text(8)),
                .summary = std::string(row.text(9)),
                .count = row.integer(3),
                .saved_at = Time(Time::duration(row.integer(1)))};
  if (!row.is_null(2)) record.expires_at = Time(Time::duration(row.integer(2)));
  if (!row.is_null(4)) {
    record.file = {.id = std::string(row.text(4)),
                   .size_bytes = row.integer(5),
                   .checksum = std::string(row.text(6))};
  }
  // Deeper than any request may be, since a record can hold a request's arguments.
  constexpr std::size_t kMostLevels = 2048;
  Result<json::value> details = parse_json(row.text(10), kMostLevels);
  if (checksum_of(record, row.text(10)) != row.text(7) || !details || !details->is_object() ||
      (record.file && !is_random_id(record.file->id))) {
    return damaged(record.key, "its record has changed since it was saved");
  }
  record.details = std::move(details->get_object());
  return record;
}

Result<std::vector<std::string>> file_ids_in(Rows rows) {
  std::vector<std::string> ids;
  while (TRY(rows.next())) {
    // Anything else must not become a path to delete.
    if (is_random_id(rows.text(0))) ids.emplace_back(rows.text(0));
  }
  return ids;
}

}  // namespace

std::unexpected<Error> damaged(const Key& key, std::string_view what) {
  return fail(kSavedWorkDamaged, "The saved {} {} is damaged: {}.", enum_name(key.kind),
              quote(key.name), what);
}

Result<RecordTable> RecordTable::open(const Folder& folder, Database::Access access) {
  // A log that a dead writer left must not be folded into a database that is then refused.
  const bool had_log = folder.has_log();
  Database database = TRY(Database::open(folder.database(), access));
  database.set_checkpoint_on_close(!had_log);
  const std::int64_t version = TRY(database.integer("PRAGMA user_version"));
  if (version < 1 || TRY(database.integer("PRAGMA application_id")) != kApplicationId) {
    return fail(kProjectDamaged, "{} is empty, or is not labport's. Nothing was changed.",
                kDatabaseName);
  }
  if (version > kFormatVersion) {
    return fail(kProjectTooNew,
                "The project has format version {}, and this labport reads up to {}. Nothing was "
                "changed.",
                version, kFormatVersion);
  }
  return RecordTable(std::move(database));
}

Result<std::optional<RecordTable>> RecordTable::for_reading(const Folder& folder) {
  if (!TRY(folder.has_database())) return std::nullopt;
  Result<RecordTable> table = open(folder, Database::Access::shared);
  const auto failed_with = [&](const Reason& reason) { return !table && table.error().is(reason); };
  // Even a reader makes two files beside the database, which a read-only or full disk refuses.
  if ((failed_with(kProjectReadOnly) || failed_with(kDiskFull) || failed_with(kIoError)) &&
      !folder.has_log()) {
    table = open(folder, Database::Access::unchanging);
  }
  return TRY(std::move(table));
}

Result<RecordTable> RecordTable::for_writing(const Folder& folder) {
  if (!TRY(folder.has_database())) {
    TRY(folder.create(TRY(
        Database::image_of(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                       kApplicationId, kFormatVersion, kSchema)))));
  }
  RecordTable table = TRY(open(folder, Database::Access::shared));
  TRY(table.database_.execute("PRAGMA synchronous = FULL"));
  return table;
}

Result<void> RecordTable::check_integrity() {
  Rows findings = TRY(database_.query("PRAGMA integrity_check(1)"));
  if (TRY(findings.next()) && findings.text(0) == "ok") return {};
  return fail(kProjectDamaged, "The project's database is damaged: {}. Nothing was changed.",
              quote(findings.text(0)));
}

Result<void> RecordTable::commit() {
  TRY(database_.execute("COMMIT"));
  database_.set_checkpoint_on_close(true);
  return {};
}

Result<bool> RecordTable::contains(const Key& key) {
  return TRY(database_.query(fmt::format("SELECT 1 FROM ({} AND name = ?4)", kSelectRecords),
                             {key.owner, enum_name(key.kind), now(), key.name}))
      .next();
}

Result<std::optional<Record>> RecordTable::find(const Key& key) {
  Rows rows = TRY(database_.query(fmt::format("{} AND name = ?4", kSelectRecords),
                                  {key.owner, enum_name(key.kind), now(), key.name}));
  if (!TRY(rows.next())) return std::nullopt;
  return TRY(record_in(rows, key.owner, key.kind));
}

Result<void> RecordTable::list(const std::string& owner, Kind kind, std::int64_t offset,
                               const std::function<bool(Listed)>& visit) {
  Rows rows =
      TRY(database_.query(fmt::format("{} ORDER BY name LIMIT -1 OFFSET ?4", kSelectRecords),
                          {owner, enum_name(kind), now(), offset}));
  while (TRY(rows.next())) {
    if (!visit({.name = std::string(rows.text(0)), .record = record_in(rows, owner, kind)})) break;
  }
  return {};
}

Result<std::vector<std::string>> RecordTable::owners() {
  Rows rows = TRY(database_.query("SELECT DISTINCT owner FROM records ORDER BY owner"));
  std::vector<std::string> found;
  while (TRY(rows.next())) found.emplace_back(rows.text(0));
  return found;
}

Result<std::int64_t> RecordTable::bytes_of(const std::string& owner) {
  return database_.integer(
      "SELECT sum(coalesce(file_bytes, 0) + octet_length(note) + octet_length(summary) + "
      "octet_length(details) + ?) FROM records WHERE owner = ?",
      {kRecordOverheadBytes, owner});
}

Result<bool> RecordTable::has_expired_record() {
  return TRY(database_.query("SELECT 1 FROM records WHERE expires_at <= ?", {now()})).next();
}

Result<bool> RecordTable::has_file(const std::string& file_id) {
  return TRY(database_.query("SELECT 1 FROM records WHERE file = ?", {file_id})).next();
}

Result<void> RecordTable::insert(const Record& record) {
  const std::string details = to_text(record.details);
  const std::optional<RowsFile>& file = record.file;
  return database_.execute(
      "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {record.key.owner, enum_name(record.key.kind), record.key.name,
       milliseconds_of(record.saved_at),
       record.expires_at ? Parameter(milliseconds_of(*record.expires_at)) : nullptr, record.count,
       file ? Parameter(file->id) : nullptr, file ? Parameter(file->size_bytes) : nullptr,
       file ? Parameter(file->checksum) : nullptr, checksum_of(record, details), record.note,
       record.summary, details});
}

Result<std::vector<std::string>> RecordTable::erase(const Key& key) {
  return file_ids_in(TRY(database_.query(
      "DELETE FROM records WHERE owner = ? AND kind = ? AND name = ? RETURNING file",
      {key.owner, enum_name(key.kind), key.name})));
}

Result<std::vector<std::string>> RecordTable::erase_some_expired() {
  return file_ids_in(TRY(
      database_.query("DELETE FROM records WHERE rowid IN "
                      "(SELECT rowid FROM records WHERE expires_at <= ? LIMIT 100) RETURNING file",
                      {now()})));
}

}  // namespace labport::project
