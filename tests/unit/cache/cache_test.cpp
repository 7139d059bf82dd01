#include "cache/cache.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <thread>

#include "support/files.h"

namespace labport::test {
namespace {

using cache::Cache;
using cache::Key;

std::vector<std::uint32_t> counting(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::ranges::iota(numbers, 0U);
  return numbers;
}

Key key_named(std::string_view name) { return Key("test", 1).add_option("name", name); }

Result<void> put(const Cache& cache, const Key& key, std::size_t count) {
  cache::EntryWriter writer = TRY(cache.begin(key, {}));
  writer.add("numbers", counting(count));
  return std::move(writer).publish();
}

std::size_t files_in(const fs::path& path) {
  return static_cast<std::size_t>(std::ranges::count_if(
      fs::directory_iterator(path),
      [](auto& file) { return !file.path().filename().native().starts_with('.'); }));
}

void flip_byte(const fs::path& path, std::size_t offset) {
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  const int byte = file.seekg(static_cast<std::streamoff>(offset)).get();
  file.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 1));
}

RC_GTEST_PROP(Cache, AnyRangeOfAnyArrayReadsBack, (const std::vector<std::string>& texts)) {
  const Folder folder;
  const Cache cache(folder.path(), cache::kDefaultBytes);
  const auto numbers = counting(*rc::gen::inRange<std::size_t>(1, 300'000));
  const auto cut = *rc::gen::inRange<std::size_t>(0, numbers.size());
  cache::EntryWriter writer = value_of(cache.begin(key_named("a"), {}));
  for (std::size_t i = 0; i < texts.size(); ++i) writer.add(std::to_string(i), texts[i]);
  writer.add("numbers", std::span(numbers).first(cut));
  writer.append(std::span(numbers).subspan(cut));
  RC_ASSERT(!cache.find(key_named("a")));
  RC_ASSERT(std::move(writer).publish().has_value());

  const auto entry = cache.find(key_named("a"));
  const auto array = value_of(entry->array<std::uint32_t>("numbers"));
  RC_ASSERT(value_of(array.at(cut)) == cut);
  RC_ASSERT(std::ranges::equal(value_of(array.read_all()), numbers));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    RC_ASSERT(value_of(entry->read_text(std::to_string(i))) == texts[i]);
  }
  RC_ASSERT(!array.read(cut, numbers.size() - cut + 1));
}

TEST(Cache, EveryAlteredOrCutByteIsNoticed) {
  const Folder folder;
  const Cache cache(folder.path(), cache::kDefaultBytes);
  const fs::path path = folder.path() / key_named("a").file_name();
  const auto is_believed = [&] {
    const auto entry = cache.find(key_named("a"));
    return entry && entry->read<std::uint32_t>("numbers");
  };
  ASSERT_TRUE(put(cache, key_named("a"), 1100) && is_believed());
  const std::size_t size = fs::file_size(path);
  for (std::size_t offset = 0; offset < size; offset += offset + 300 < size ? 97 : 1) {
    ASSERT_TRUE(put(cache, key_named("a"), 1100));
    flip_byte(path, offset);
    EXPECT_FALSE(is_believed()) << offset;
    ASSERT_TRUE(put(cache, key_named("a"), 1100));
    fs::resize_file(path, offset);
    EXPECT_FALSE(is_believed()) << offset;
  }
}

TEST(Cache, DamageUnderAReaderSparesWhatItHasRead) {
  const Folder folder;
  const Cache cache(folder.path(), cache::kDefaultBytes);
  const fs::path path = folder.path() / key_named("a").file_name();
  ASSERT_TRUE(put(cache, key_named("a"), 100'000));
  const auto entry = cache.find(key_named("a"));
  const auto array = value_of(entry->array<std::uint32_t>("numbers"));
  const auto first = value_of(array.read(0, 10));
  flip_byte(path, 0);
  flip_byte(path, 200'000);
  EXPECT_EQ(value_of(array.at(70'000)), 70'000U);
  fs::resize_file(path, 0);
  EXPECT_FALSE(array.at(50'000));
  EXPECT_TRUE(entry->is_damaged());
  EXPECT_FALSE(fs::exists(path));
  EXPECT_TRUE(std::ranges::equal(first, counting(10)));
}

TEST(Cache, AnotherRevisionOrVersionIsNotFoundAndIsReplaced) {
  const Folder folder;
  const Cache cache(folder.path(), cache::kDefaultBytes);
  const auto key = [](FileStamp stamp, unsigned version = 1) {
    return Key("test", version).add_source("/run", stamp);
  };
  ASSERT_TRUE(put(cache, key({}), 1));
  EXPECT_TRUE(cache.find(key({.device = 1})));
  EXPECT_FALSE(cache.find(key({}, 2)));
  for (const FileStamp other : {FileStamp{.inode = 1}, FileStamp{.size = 1},
                                FileStamp{.modified_ns = 1}, FileStamp{.changed_ns = 1}}) {
    EXPECT_FALSE(cache.find(key(other)));
  }
  ASSERT_TRUE(put(cache, key({.size = 1}), 1));
  EXPECT_EQ(files_in(folder.path()), 1U);
}

TEST(Cache, ASourceIsReadOnlyAfterTheTickOfItsLastChange) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto key = [](std::chrono::nanoseconds changed) {
    return Key("test", 1).add_source("/run", {.changed_ns = changed.count()});
  };
  EXPECT_EQ(key(now - 3s).time_until_settled(), 0ms);
  EXPECT_GT(key(std::chrono::ceil<std::chrono::seconds>(now)).time_until_settled(), 100ms);
  const Key ahead = key(std::chrono::ceil<std::chrono::seconds>(now) + 1h + 1ns);
  EXPECT_LE(ahead.time_until_settled(), 20ms);
  const Folder folder;
  ASSERT_TRUE(Cache(folder.path(), 1000).begin(ahead, {}));
  EXPECT_EQ(ahead.time_until_settled(), 0ms);
}

TEST(Cache, TheLeastRecentlyUsedGoesFirstAndNoOtherFile) {
  const Folder folder;
  const Cache cache(folder.path(), 100'000);
  std::ignore = folder.write("notes.index", std::string(200'000, 'x'));
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  ASSERT_TRUE(put(cache, key_named("a"), 10'000));
  ASSERT_TRUE(put(cache, key_named("b"), 10'000));
  pause();
  EXPECT_TRUE(cache.find(key_named("a")));
  pause();
  ASSERT_TRUE(put(cache, key_named("c"), 10'000));
  EXPECT_EQ(reason_of(put(cache, key_named("d"), 30'000)), "disk_full");
  EXPECT_FALSE(cache.find(key_named("b")));
  EXPECT_TRUE(cache.find(key_named("a")) && cache.find(key_named("c")));
  EXPECT_EQ(files_in(folder.path()), 3U);
}

TEST(Cache, LeavesTheLastTenthOfTheDisk) {
  EXPECT_EQ(cache::allowed_bytes(500, 0, {.capacity = 1000, .available = 900}), 500U);
  EXPECT_EQ(cache::allowed_bytes(500, 30, {.capacity = 1000, .available = 120}), 50U);
  EXPECT_EQ(cache::allowed_bytes(500, 30, {.capacity = 1000, .available = 50}), 0U);
}

TEST(Cache, IsPrivateAndClearsOnlyDeadWritersDrafts) {
  const Folder folder;
  const fs::path path = folder.path() / "home" / "labport";
  const Cache cache(path, cache::kDefaultBytes);
  cache::EntryWriter live = value_of(cache.begin(key_named("a"), {}));
  std::ofstream(path / "draft-0.part") << "of a dead writer";
  ASSERT_TRUE(put(cache, key_named("b"), 1));
  ASSERT_TRUE(std::move(live).publish());
  EXPECT_EQ(files_in(path), 2U);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0700));
  EXPECT_EQ(fs::status(path / key_named("a").file_name()).permissions(), fs::perms(0600));
  fs::remove_all(path);
  EXPECT_TRUE(put(cache, key_named("b"), 1));
}

}  // namespace
}  // namespace labport::test
