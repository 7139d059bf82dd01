#include "project/project.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "project/reasons.h"
#include "support/files.h"

namespace labport::test {
namespace {

using project::Kind;
using project::Project;

project::Key local_table(std::string name) {
  return {.owner = kLocalOwner, .kind = Kind::dataframe, .name = std::move(name)};
}

Result<std::string> stored_rows(const Project& kept, const project::Key& key) {
  std::string rows;
  const std::optional<project::OpenRecord> opened = TRY(kept.open(key));
  if (!opened) return "none";
  TRY(opened->read({}, [&](std::string_view bytes) {
    rows += bytes;
    return Result<void>();
  }));
  return rows;
}

std::size_t files_of_rows(const Project& kept) {
  std::error_code absent;
  return static_cast<std::size_t>(
      std::ranges::distance(fs::directory_iterator(kept.path() / "dataframes", absent)));
}

RC_GTEST_PROP(Project, BehavesAsAMapFromOwnerAndNameWithNoFileLeftOver, ()) {
  const Folder folder;
  Project kept(folder.path() / "project", INT64_MAX);
  std::map<std::pair<std::string, std::string>, std::string> model;
  for (int step = *rc::gen::inRange(0, 5); step >= 0; --step) {
    const project::Key key{.owner = *rc::gen::element<std::string>("ann", "Ann"),
                           .kind = Kind::dataframe,
                           .name = *rc::gen::element<std::string>("t", "T", "t'; --")};
    const std::pair place(key.owner, to_lower(key.name));
    if (*rc::gen::inRange(0, 3) == 0) {
      RC_ASSERT(value_of(kept.remove(key)) == (model.erase(place) == 1));
    } else {
      const auto rows = *rc::gen::arbitrary<std::string>();
      const bool replace = *rc::gen::arbitrary<bool>();
      const SourceFile file = folder.write("rows", rows);
      const bool is_stored =
          kept.put({.key = key, .note = rows}, {.replace = replace, .rows = &file}, {}).has_value();
      RC_ASSERT(is_stored == (replace || !model.contains(place)));
      if (is_stored) model[place] = rows;
    }
    RC_ASSERT(value_of(stored_rows(kept, key)) == (model.contains(place) ? model[place] : "none"));
    RC_ASSERT(files_of_rows(kept) == model.size());
  }
}

TEST(Project, ATableThatIsOpenOutlastsItsReplacement) {
  const Folder folder;
  Project kept(folder.path() / "project", INT64_MAX);
  const SourceFile old_rows = folder.write("old", "old");
  const SourceFile new_rows = folder.write("new", "new");
  ASSERT_TRUE(kept.put({.key = local_table("t")}, {.rows = &old_rows}, {}));
  const auto opened = value_of(kept.open(local_table("t")));
  ASSERT_TRUE(kept.put({.key = local_table("t")}, {.replace = true, .rows = &new_rows}, {}));
  EXPECT_TRUE(opened && opened->read({}, [](std::string_view bytes) {
    EXPECT_EQ(bytes, "old");
    return Result<void>();
  }));
}

TEST(Project, ACancelledSaveLeavesNothing) {
  const Folder folder;
  Project kept(folder.path() / "project", INT64_MAX);
  const SourceFile rows = folder.write("rows", "rows");
  std::stop_source stop;
  const Work work{.stop = stop.get_token(),
                  .on_progress = [&](const Progress& /*copied*/) { stop.request_stop(); }};
  EXPECT_TRUE(kept.put({.key = local_table("t")}, {.rows = &rows}, work).error().is(kCancelled));
  EXPECT_EQ(stored_rows(kept, local_table("t")), "none");
  EXPECT_EQ(files_of_rows(kept), 0U);
}

TEST(Project, AnExpiredRecordIsNotFoundAndItsNameIsFree) {
  const Folder folder;
  Project kept(folder.path() / "project", INT64_MAX);
  const SourceFile rows = folder.write("rows", "rows");
  const project::Record expired{.key = local_table("t"), .expires_at = project::Time()};
  ASSERT_TRUE(kept.put(expired, {.rows = &rows}, {}));
  ASSERT_TRUE(kept.put(expired, {.rows = &rows}, {}));
  EXPECT_EQ(stored_rows(kept, expired.key), "none");
  ASSERT_TRUE(kept.remove_expired());
  EXPECT_EQ(files_of_rows(kept), 0U);
}

// Whichever byte of the database changes, the record is whole, or refused, or gone.
TEST(Project, NoChangedByteOfTheDatabaseGivesAnotherRecord) {
  const Folder folder;
  Project kept(folder.path() / "project", INT64_MAX);
  const project::Record record{
      .key = local_table("t"), .note = "note", .count = 300, .details = {{"type", "BIGINT"}}};
  const project::Time saved_at = value_of(kept.put(record, {}, {})).saved_at;
  const std::string database = "project/" + std::string(project::kDatabaseName);
  const std::string whole =
      value_of(value_of(SourceFile::open(folder.path() / database, "")).read_text(0, SIZE_MAX));
  const std::size_t end = whole.find("BIGINT") + std::string_view("BIGINT").size();
  std::size_t refused = 0;
  for (std::size_t place = end - 120; place < end; ++place) {
    std::string changed = whole;
    changed[place] = static_cast<char>(changed[place] ^ 1);
    std::ignore = folder.write(database, changed);
    const auto found = kept.find(record.key).value_or(std::nullopt);
    refused += found ? 0 : 1;
    EXPECT_TRUE(!found || (found->note == record.note && found->count == record.count &&
                           found->details == record.details && found->saved_at == saved_at));
  }
  EXPECT_GT(refused, 50U);
}

TEST(Project, OnlyTheLocalUserAndThoseSignedInHaveAPart) {
  EXPECT_EQ(project::owner_of({.owner = kLocalOwner}), kLocalOwner);
  EXPECT_EQ(project::owner_of({.owner = kLocalOwner, .user = "user:ann"}), "user:ann");
  EXPECT_EQ(project::owner_of({.owner = "session:1"}), std::nullopt);
  EXPECT_EQ(project::owner_of({.owner = "anonymous", .shared = true}), std::nullopt);
}

}  // namespace
}  // namespace labport::test
