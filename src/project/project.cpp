#include "project/project.h"

#include "base/atomic_file.h"
#include "base/crypto.h"
#include "base/file_content.h"
#include "base/json_reflection.h"
#include "base/reasons.h"
#include "base/text.h"
#include "project/reasons.h"

namespace labport::project {
namespace {

constexpr std::string_view kRowsMissing = "the file of its rows is missing";
constexpr std::string_view kRowsChanged = "the file of its rows has changed since it was saved";

Result<void> check_free(RecordTable& table, const Key& key) {
  if (!TRY(table.contains(key))) return {};
  return fail(kAlreadySaved, "There is a saved {} {} already.", enum_name(key.kind),
              quote(key.name));
}

}  // namespace

Result<void> OpenRecord::read(const Work& work,
                              const std::function<Result<void>(std::string_view)>& take) const {
  constexpr std::size_t kPieceBytes = 1 << 20;
  const std::uint64_t size = rows_.stamp().size;
  std::string buffer(std::min<std::uint64_t>(size, kPieceBytes), '\0');
  ContentHasher checksum;
  for (std::uint64_t offset = 0;;) {
    TRY(work.check());
    const std::string_view piece(buffer.data(), TRY(rows_.read_at(offset, buffer)));
    if (piece.empty()) break;
    checksum.update(piece);
    TRY(take(piece));
    offset += piece.size();
    work.report({.stage = "opening", .done = offset, .total = size});
  }
  if (record_.file && record_.file->checksum == checksum.finish()) return {};
  return damaged(record_.key, kRowsChanged);
}

Result<RecordTable> Project::open_for_writing() {
  RecordTable table = TRY(RecordTable::for_writing(folder_));
  if (!checked_) TRY(table.check_integrity());
  checked_ = true;
  return table;
}

Result<void> Project::commit(RecordTable& table, const std::vector<std::string>& file_ids) {
  std::vector<Mark> marks;
  marks.reserve(file_ids.size());
  for (const std::string& id : file_ids) marks.push_back(TRY(folder_.mark(id)));
  TRY(table.commit());
  for (const Mark& mark : marks) mark.settle(false);
  return {};
}

Result<void> Project::check_room(RecordTable& table, const std::string& owner) const {
  if (owner == kLocalOwner || TRY(table.bytes_of(owner)) <= user_bytes_) return {};
  return fail(kProjectFull, "It does not fit the {} bytes that one user may keep.", user_bytes_);
}

Result<Record> Project::write(Record record, const PutOptions& options, const Work& work) {
  RecordTable table = TRY(open_for_writing());
  std::optional<Mark> mark;
  if (options.rows != nullptr) {
    // Checked again under the lock, but a refusal should not wait for the copy.
    if (!options.replace) TRY(check_free(table, record.key));
    mark = TRY(folder_.mark(random_id()));
    record.file = TRY(folder_.write(*mark, *options.rows, work));
  }
  TRY(table.begin());
  if (!options.replace) TRY(check_free(table, record.key));
  const std::vector<std::string> unused = TRY(table.erase(record.key));
  record.saved_at = std::chrono::floor<Time::duration>(Time::clock::now());
  TRY(table.insert(record));
  TRY(check_room(table, record.key.owner));
  TRY(work.check());
  TRY(commit(table, unused));
  if (mark) mark->settle(true);
  return record;
}

Result<Record> Project::put(Record record, const PutOptions& options, const Work& work) {
  Result<Record> stored = write(std::move(record), options, work);
  // A commit that reports a failure may have happened, so only the database can say what to delete.
  if (!stored) remove_leftovers();
  return stored;
}

Result<bool> Project::remove(const Key& key) {
  if (!TRY(contains(key))) return false;
  RecordTable table = TRY(open_for_writing());
  TRY(table.begin());
  const bool found = TRY(table.contains(key));
  TRY(commit(table, TRY(table.erase(key))));
  return found;
}

Result<void> Project::remove_expired() {
  for (;;) {
    std::optional<RecordTable> reader = TRY(RecordTable::for_reading(folder_));
    if (!reader || !TRY(reader->has_expired_record())) return {};
    RecordTable table = TRY(open_for_writing());
    TRY(table.begin());
    TRY(commit(table, TRY(table.erase_some_expired())));
  }
}

Result<bool> Project::contains(const Key& key) const {
  std::optional<RecordTable> table = TRY(RecordTable::for_reading(folder_));
  return table ? table->contains(key) : false;
}

Result<std::optional<Record>> Project::find(const Key& key) const {
  std::optional<RecordTable> table = TRY(RecordTable::for_reading(folder_));
  return table ? table->find(key) : std::nullopt;
}

Result<std::optional<OpenRecord>> Project::open(const Key& key) const {
  // Another process may replace the record, and delete its file, before that is open.
  for (std::string missing_id;;) {
    std::optional<Record> record = TRY(find(key));
    if (!record) return std::nullopt;
    if (!record->file || record->file->id == missing_id) return damaged(record->key, kRowsMissing);
    Result<SourceFile> rows = SourceFile::open(folder_.file_of(record->file->id), record->key.name);
    if (rows || !rows.error().is(kFileNotFound)) {
      return OpenRecord(*std::move(record), TRY(std::move(rows)));
    }
    missing_id = record->file->id;
  }
}

Result<void> Project::list(const std::string& owner, Kind kind,
                           const std::function<bool(Listed)>& visit, std::int64_t offset) const {
  std::optional<RecordTable> table = TRY(RecordTable::for_reading(folder_));
  if (!table) return {};
  return table->list(owner, kind, offset, [&](Listed listed) {
    if (const auto file = listed.record ? listed.record->file : std::nullopt) {
      const Result<FileStamp> stamp = FileStamp::of(folder_.file_of(file->id));
      if (stamp && std::cmp_not_equal(stamp->size, file->size_bytes)) {
        listed.record = damaged(listed.record->key, kRowsChanged);
      } else if (!stamp) {
        // The list is of one moment, and the record may have gone since.
        if (auto again = open(listed.record->key); !again) {
          listed.record = std::unexpected(std::move(again).error());
        }
      }
    }
    return visit(std::move(listed));
  });
}

Result<std::vector<std::string>> Project::owners() const {
  std::optional<RecordTable> table = TRY(RecordTable::for_reading(folder_));
  if (!table) return std::vector<std::string>();
  return table->owners();
}

Result<void> Project::check_integrity() const {
  std::optional<RecordTable> table = TRY(RecordTable::for_reading(folder_));
  return table ? table->check_integrity() : Result<void>();
}

void Project::remove_leftovers() const {
  // The marks are taken first, so the table then shows all that their writers ever committed.
  const std::vector<Mark> marks = folder_.abandoned_marks();
  if (marks.empty()) return AtomicFile::remove_abandoned(folder_.path());
  std::optional<RecordTable> table = RecordTable::for_reading(folder_).value_or(std::nullopt);
  if (!table || !table->check_integrity()) return;
  for (const Mark& mark : marks) {
    if (const Result<bool> has_record = table->has_file(mark.file_id())) mark.settle(*has_record);
  }
}

std::optional<std::string> owner_of(const Caller& caller) {
  if (!caller.user.empty()) return caller.user;
  if (caller.owner == kLocalOwner) return caller.owner;
  return std::nullopt;
}

std::unexpected<Error> no_project() {
  return fail(kNoProject, "There is no project, since there is no home folder to hold one.");
}

Result<std::string> saving_owner(const Project* project, const Caller& caller) {
  std::optional<std::string> owner = owner_of(caller);
  if (!owner) return fail(kSignInToSave, "Only a user who has signed in can keep work here.");
  if (project == nullptr) return no_project();
  return *std::move(owner);
}

}  // namespace labport::project
