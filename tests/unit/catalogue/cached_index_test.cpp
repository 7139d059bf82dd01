#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <fstream>

#include "base/parallel.h"
#include "cache/cache.h"
#include "catalogue/generators.h"

namespace labport::test {
namespace {

// The synthetic documents in a file, with their index in a cache.
class CachedCatalogue {
 public:
  CachedCatalogue() {
    std::string lines;
    for (const json::object& document : synthetic_documents()) lines += to_text(document) + '\n';
    rewrite(lines);
    EXPECT_TRUE(reopened()->store_index({}));
  }

  void rewrite(std::string_view lines) const { std::ignore = source_.write("d.jsonl", lines); }

  // As a new process would have it.
  [[nodiscard]] std::shared_ptr<catalogue::Catalogue> reopened() const {
    return catalogue::embedded_catalogue("synthetic", {.path = source_.path() / "d.jsonl"},
                                         cache::Cache(cache_.path(), cache::kDefaultBytes));
  }

  [[nodiscard]] fs::path entry() const {
    return cache_.path() / cache::Folder(cache_.path(), cache::kDefaultBytes).list().at(0).name;
  }

  [[nodiscard]] std::string entry_bytes() const {
    return value_of(
        value_of(SourceFile::open(entry(), "entry")).read_text(0, fs::file_size(entry())));
  }

  void flip_byte(std::size_t offset) const {
    std::string bytes = entry_bytes();
    bytes[offset] = static_cast<char>(~bytes[offset]);
    std::ofstream(entry(), std::ios::binary) << bytes;
  }

 private:
  Folder source_;
  Folder cache_;
};

Result<Ids> ids_scanned(const catalogue::Index& index, const json::object& sqon) {
  catalogue::QueryRequest request{.sqon = TRY(catalogue::parse_sqon(sqon, "sqon", {}))};
  const catalogue::Query query = TRY(catalogue::check_query(std::move(request), index.schema()));
  Ids ids;
  const auto keep = [&](const json::object& document) -> Result<void> {
    ids.push_back(document.at("id").as_int64());
    return {};
  };
  TRY(index.scan(query.search, keep, {}));
  return ids;
}

RC_GTEST_PROP(CachedCatalogueIndex, AnswersEveryThreadRightlyWhateverByteIsDamaged, ()) {
  static const CachedCatalogue cached;
  RC_ASSERT(cached.reopened()->store_index({}).has_value());
  const auto index = value_of(cached.reopened()->open({}));
  cached.flip_byte(static_cast<std::size_t>(below(static_cast<int>(cached.entry_bytes().size()))));
  const std::array sqons{any_sqon(), any_sqon(), any_sqon()};
  std::array<Ids, sqons.size()> found;
  RC_ASSERT(parallel_for(sqons.size(), sqons.size(), [&](std::size_t i) -> Result<void> {
              found.at(i) = TRY(ids_scanned(*index, sqons.at(i)));
              return {};
            }).has_value());
  for (std::size_t i = 0; i < sqons.size(); ++i)
    RC_ASSERT(found.at(i) == ids_meant_by(sqons.at(i)));
}

TEST(CachedCatalogueIndex, IsNeverMixedWithTheIndexOfANewerFile) {
  const CachedCatalogue cached;
  const auto source = cached.reopened();
  const auto index = value_of(source->open({}));
  fs::resize_file(cached.entry(), 0);
  cached.rewrite(R"({"id": 7})");
  const json::object everything{{"op", "and"}, {"content", json::array()}};
  EXPECT_EQ(reason_of(ids_scanned(*index, everything)), "file_changed");
  EXPECT_EQ(value_of(ids_scanned(*value_of(source->open({})), everything)), Ids{7});
}

TEST(CachedCatalogueIndex, StoringKeepsASoundEntryAndReplacesADamagedOne) {
  const CachedCatalogue cached;
  const std::string sound = cached.entry_bytes();
  ASSERT_TRUE(cached.reopened()->store_index({}));
  EXPECT_EQ(cached.entry_bytes(), sound);

  const std::string document = to_text(synthetic_documents().at(60));
  cached.flip_byte(sound.find(document));
  ASSERT_TRUE(cached.reopened()->store_index({}));
  EXPECT_TRUE(cached.entry_bytes().contains(document));
}

}  // namespace
}  // namespace labport::test
