#include "mzml/index/run_index.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "mzml/cached/run_index_entry.h"
#include "mzml/generators.h"
#include "mzml/index/index_cache.h"
#include "mzml/index/summary.h"
#include "support/files.h"

namespace labport::test {
namespace {

using mzml::ReadOptions;
using mzml::RunIndex;

// Small enough that records straddle chunks, and threads begin inside comments.
ReadOptions any_tuning() {
  return {.threads = any_in(1, 5), .chunk_bytes = any_in(1, 200), .segment_bytes = any_in(20, 900)};
}

std::string outcome_of(const SourceFile& file, const ReadOptions& options) {
  const auto index = RunIndex::build(file, options, {});
  if (!index) return reason_of(index);
  std::string text = to_text(to_json(value_of(mzml::summarize(**index, {}))));
  for (const mzml::SpectrumFacts& facts : (*index)->spectra()) {
    text +=
        fmt::format("\n{} {} {}", facts.location.id, facts.location.offset, facts.location.length);
  }
  return text + to_text(to_json((*index)->caveats().warnings()));
}

RC_GTEST_PROP(RunIndex, FindsEachRecordAndNoDecoyUnderAnyTuning, ()) {
  const std::size_t count = any_in(0, 8);
  const std::string xml = any_run(count);
  const auto index = value_of(RunIndex::build(Folder().write("run", xml), any_tuning(), {}));
  RC_ASSERT(index->spectra().size() == count);
  for (std::size_t i = 0; i < count; ++i) {
    const mzml::RecordLocation& location = index->spectra()[i].location;
    RC_ASSERT(location.offset == xml.find(fmt::format(R"(<spectrum id="scan={}")", i)));
    RC_ASSERT(xml.substr(location.offset, location.length).ends_with("List></spectrum>"));
    RC_ASSERT(index->find(mzml::RecordKind::spectrum, location.id) == std::vector{i});
  }
}

RC_GTEST_PROP(RunIndex, JudgesDamageAlikeUnderAnyTuning, ()) {
  const Folder folder;
  const SourceFile file = folder.write("run", damaged(any_run(any_in(1, 6))));
  RC_ASSERT(outcome_of(file, any_tuning()) == outcome_of(file, {.threads = 1}));
}

RC_GTEST_PROP(RunIndex, TakesNoPartOfARunForTheWhole, ()) {
  const std::string xml = any_run(any_in(0, 4));
  const Folder folder;
  const SourceFile file = folder.write("run", xml.substr(0, any_in(0, xml.size())));
  RC_ASSERT(outcome_of(file, any_tuning()) == "truncated_file");
}

std::string spelt_out(const mzml::Acquisition& one) {
  const mzml::MzRange range = one.scan_range().value_or(mzml::MzRange());
  return fmt::format("{} {} {} {} {}", one.filter_string, one.scan_group.value_or(-9),
                     *one.precursor_intensity, range.lower, range.upper);
}

// The second spectrum has the layout of the first, and so is not parsed.
RC_GTEST_PROP(RunIndex, ReadsASpectrumAlikeInAKnownLayoutAndInEitherScope, ()) {
  const std::string first = any_spectrum(0);
  std::string second = first;
  for (std::size_t at = 0; (at = second.find("value=\"1\"", at)) != std::string::npos;)
    second.replace(at, 9, "value=\"37\"");
  const Folder folder;
  const SourceFile file = folder.write(
      "run",
      fmt::format("<mzML><run><spectrumList>{}{}</spectrumList></run></mzML>", first, second));
  const SourceFile alone = folder.write(
      "alone", fmt::format("<mzML><run><spectrumList>{}</spectrumList></run></mzML>", second));
  const auto wide = value_of(RunIndex::build(file, {}, {}, mzml::IndexScope::tables));
  const auto parsed = value_of(RunIndex::build(alone, {}, {}, mzml::IndexScope::tables));
  RC_ASSERT(spelt_out(wide->acquisition(1)) == spelt_out(parsed->acquisition(0)));
  const auto narrow = value_of(RunIndex::build(file, {}, {}));
  RC_ASSERT(wide->caveats().warnings() == narrow->caveats().warnings());
  RC_ASSERT(to_json(value_of(mzml::summarize(*wide, {}))) ==
            to_json(value_of(mzml::summarize(*narrow, {}))));
}

constexpr std::string_view kEmptyRun = "<mzML><run/></mzML>";

RC_GTEST_PROP(RunIndexEntry, GivesBackTheIndexThatWasStoredInEitherScope, ()) {
  const Folder folder;
  const SourceFile file = folder.write("run", any_run(any_in(0, 8)));
  const cache::Cache disk(folder.path(), cache::kDefaultBytes);
  const auto read = [&](const ReadOptions& options, mzml::IndexScope scope, bool& was_built) {
    const Work work{.on_progress = [&](const Progress& /*progress*/) { was_built = true; }};
    const auto index =
        value_of(mzml::RunIndexEntry::read_or_build(disk, file, options, work, scope)).index;
    std::string text = to_text(to_json(value_of(mzml::summarize(*index, {}))));
    for (std::size_t i = 0; i < index->spectra().size(); ++i) {
      const mzml::RecordLocation& location = index->spectra()[i].location;
      text += fmt::format("\n{} {} {} {}", location.id, location.offset, location.length,
                          index->find(mzml::RecordKind::spectrum, location.id).at(0));
      if (scope == mzml::IndexScope::tables) text += spelt_out(index->acquisition(i));
    }
    return text + to_text(to_json(index->caveats().warnings())) +
           to_text(to_json(index->acquisition_flaws().caveats({}).warnings()));
  };
  bool was_built = false;
  const std::string for_search = read(any_tuning(), mzml::IndexScope::search, was_built);
  RC_ASSERT(std::exchange(was_built, false));
  const std::string for_tables = read(any_tuning(), mzml::IndexScope::tables, was_built);
  RC_ASSERT(std::exchange(was_built, false));
  RC_ASSERT(read({}, mzml::IndexScope::search, was_built) == for_search);
  RC_ASSERT(read({}, mzml::IndexScope::tables, was_built) == for_tables);
  RC_ASSERT(!was_built);
}

TEST(IndexCache, DropsTheLeastRecentlyUsed) {
  const Folder folder;
  const SourceFile first = folder.write("first", kEmptyRun);
  const SourceFile second = folder.write("second", kEmptyRun);
  const SourceFile third = folder.write("third", kEmptyRun);
  mzml::IndexCache cache(2 * value_of(RunIndex::build(first, {}, {}))->memory_bytes());
  const auto kept = value_of(cache.get(first, {}, {}));
  value_of(cache.get(second, {}, {}));
  EXPECT_EQ(value_of(cache.get(first, {}, {})), kept);
  value_of(cache.get(third, {}, {}));
  EXPECT_EQ(cache.find(first), kept);
  EXPECT_EQ(cache.find(second), nullptr);
}

TEST(IndexCache, ReplacesAnIndexWithOneOfAWiderScope) {
  const Folder folder;
  const SourceFile first = folder.write("first", kEmptyRun);
  const SourceFile second = folder.write("second", kEmptyRun);
  mzml::IndexCache cache(2 * value_of(RunIndex::build(first, {}, {}))->memory_bytes());
  const auto other = value_of(cache.get(second, {}, {}));
  const auto narrow = value_of(cache.get(first, {}, {}));
  const auto wide = value_of(cache.get(first, {}, {}, mzml::IndexScope::tables));
  EXPECT_NE(wide, narrow);
  EXPECT_EQ(value_of(cache.get(first, {}, {})), wide);
  EXPECT_EQ(cache.find(second), other);
}

TEST(IndexCache, KeepsNothingOfAFileThatChangedDuringThePass) {
  const Folder folder;
  const SourceFile file =
      folder.write("run", "<mzML><run><spectrumList><spectrum/></spectrumList></run></mzML>");
  const Work appending{.on_progress = [&](const Progress& /*progress*/) {
    std::ofstream(file.path(), std::ios::app) << ' ';
  }};
  mzml::IndexCache cache;
  EXPECT_EQ(reason_of(cache.get(file, {}, appending)), "file_changed");
  EXPECT_EQ(cache.find(file), nullptr);
}

}  // namespace
}  // namespace labport::test
