// The reader's threads. These suites also run under ThreadSanitizer.
#include <gmock/gmock.h>

#include <future>

#include "base/base64.h"
#include "mzml/batch/batch.h"
#include "mzml/batch/run_points.h"
#include "mzml/gzip_member.h"
#include "support/files.h"

namespace labport::test {
namespace {

// A synthetic run whose spectra each have `peaks` peaks at m/z 100, with intensities that count up
// from 0 through the whole run.
std::string counting_run(std::size_t spectra, std::size_t peaks) {
  const auto array = [](const char* term, const std::vector<double>& values) {
    std::string bytes(values.size() * sizeof(double), '\0');
    std::memcpy(bytes.data(), values.data(), bytes.size());
    return fmt::format(
        R"(<binaryDataArray><cvParam accession="MS:1000523"/><cvParam accession="MS:1000576"/>)"
        R"(<cvParam accession="{}"/><binary>{}</binary></binaryDataArray>)",
        term, to_base64(bytes));
  };
  std::string xml = "<mzML><run><spectrumList>";
  std::vector<double> intensities(peaks);
  for (std::size_t i = 0; i < spectra; ++i) {
    for (std::size_t peak = 0; peak < peaks; ++peak)
      intensities[peak] = static_cast<double>((i * peaks) + peak);
    xml += fmt::format(
        R"(<spectrum id="scan={}" defaultArrayLength="{}"><cvParam accession="MS:1000511" value="1"/>)"
        "<binaryDataArrayList>{}{}</binaryDataArrayList></spectrum>",
        i, peaks, array("MS:1000514", std::vector<double>(peaks, 100)),
        array("MS:1000515", intensities));
  }
  return xml + "</spectrumList></run></mzML>";
}

constexpr mzml::ReadOptions kSmallParts{
    .threads = 4, .chunk_bytes = 700, .segment_bytes = 3000, .checkpoint_bytes = 5000};

std::vector<std::string> ids_in(const SourceFile& file) {
  std::vector<std::string> ids;
  for (const auto& spectrum : value_of(mzml::RunIndex::build(file, kSmallParts, {}))->spectra()) {
    ids.push_back(spectrum.location.id);
  }
  return ids;
}

TEST(ReaderThreads, SegmentsAndGzipReadAheadKeepTheOrderOfTheFile) {
  std::vector<std::string> expected(300);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = fmt::format("scan={}", i);
  const std::string xml = counting_run(expected.size(), 5);
  const Folder folder;
  EXPECT_EQ(ids_in(folder.write("plain", xml)), expected);
  EXPECT_EQ(ids_in(folder.write("packed", gzip_member(xml, 1))), expected);
}

TEST(ReaderThreads, RecordsOfOneGzipFileAreReadSideBySide) {
  const Folder folder;
  const SourceFile file = folder.write("a.mzML.gz", gzip_member(counting_run(300, 5), 1));
  mzml::RunRepository repository(value_of(DataRoot::at(folder.path())), kSmallParts,
                                 mzml::kMebibyte);
  const std::vector<std::size_t> positions{299, 0, 150, 7, 220, 80};
  std::vector<std::string> ids(positions.size());
  const auto keep_id = [&](std::size_t i, const mzml::Record& record) -> Result<void> {
    ids[i] = record.id();
    return {};
  };
  EXPECT_EQ(reason_of(repository.read_each(file, *value_of(repository.index(file, {})),
                                           mzml::RecordKind::spectrum, positions, {}, keep_id)),
            "ok");
  EXPECT_THAT(
      ids, testing::ElementsAre("scan=299", "scan=0", "scan=150", "scan=7", "scan=220", "scan=80"));
}

TEST(ReaderThreads, CallersOfOneIndexShareOnePassEvenIfItOutgrowsTheCache) {
  const Folder folder;
  const SourceFile file = folder.write("run", counting_run(100, 1));
  for (const std::size_t cache_bytes : {std::size_t{1}, mzml::IndexCache::kDefaultBytes}) {
    mzml::IndexCache cache(cache_bytes);
    std::vector<std::future<std::shared_ptr<const mzml::RunIndex>>> callers(6);
    for (auto& caller : callers) {
      caller = std::async(std::launch::async,
                          [&] { return value_of(cache.get(file, kSmallParts, {})); });
    }
    const auto index = value_of(cache.get(file, kSmallParts, {}));
    for (auto& caller : callers) EXPECT_EQ(caller.get(), index);
  }
}

// Keeps each row's file and intensity. `before_row` may block or fail.
class PeakSink final : public RowSink {
 public:
  void set_columns(std::vector<Column> /*columns*/) override {}
  Result<void> add_row(std::span<const Cell> row) override {
    if (before_row) TRY(before_row());
    rows.emplace_back(std::get<std::string_view>(row.front()), std::get<double>(row[5]));
    return {};
  }

  std::function<Result<void>()> before_row;
  std::vector<std::pair<std::string, double>> rows;
};

class BatchThreads : public testing::Test {
 protected:
  void add_runs(std::size_t count, const std::string& xml) {
    for (std::size_t i = 0; i < count; ++i) {
      files.push_back(folder.write(fmt::format("{:02}.mzML", files.size()), xml).name());
    }
  }

  Result<mzml::LoadedRuns> load(PeakSink& sink, const Work& work = {}) {
    return mzml::tabulate_peaks({.repository = repository,
                                 .runs = {.files = files},
                                 .max_run_rows = 1'000'000,
                                 .work = work},
                                {.spectra = {.filter = {.ms_level = 1}}, .targets = {100}}, sink);
  }

  Folder folder;
  std::vector<std::string> files;
  mzml::RunRepository repository{
      value_of(DataRoot::at(folder.path())), {.threads = 3}, mzml::kMebibyte};
};

TEST_F(BatchThreads, LoadsAtOnceEachGetTheirRowsInTheOrderOfTheFiles) {
  add_runs(10, counting_run(2, 1));
  add_runs(1, "<mzML><run>");
  add_runs(10, counting_run(2, 1));
  std::vector<std::pair<std::string, double>> expected;
  for (const std::string& file : files) {
    if (file != "10.mzML") expected.insert(expected.end(), {{file, 0}, {file, 1}});
  }
  std::array<PeakSink, 5> sinks;
  std::vector<std::future<mzml::LoadedRuns>> loads;
  loads.reserve(sinks.size());
  for (PeakSink& sink : sinks) {
    loads.push_back(std::async(std::launch::async, [&] { return value_of(load(sink)); }));
  }
  for (auto& one : loads) EXPECT_EQ(one.get().failed_count, 1U);
  for (const PeakSink& sink : sinks) EXPECT_EQ(sink.rows, expected);
}

TEST_F(BatchThreads, RowsPastThoseHeldInMemoryComeInOrderAndNoneFromADamagedSpectrum) {
  constexpr std::size_t kPeaks = (mzml::RunPoints::kMostRowsHeld / 3) + 1;
  std::string xml = counting_run(5, kPeaks);
  add_runs(1, xml);
  add_runs(1, xml.erase(xml.rfind("</binary>") - 32, 32));
  PeakSink sink;
  EXPECT_TRUE(value_of(load(sink)).caveats.incomplete());
  ASSERT_EQ(sink.rows.size(), 9 * kPeaks);
  for (std::size_t i = 0; i < sink.rows.size(); ++i)
    ASSERT_EQ(sink.rows[i].second, static_cast<double>(i % (5 * kPeaks)));
}

TEST_F(BatchThreads, AUserWhoHoldsAllHerSlotsDelaysOnlyHerself) {
  add_runs(4, counting_run(1, 1));
  std::vector<FairLimiter::Permit> held;
  while (auto slot = repository.load_slots().try_acquire("heavy")) held.push_back(*std::move(slot));
  const std::stop_source stop;
  PeakSink heavy;
  auto waiting = std::async(std::launch::async, [&] {
    return load(heavy, {.stop = stop.get_token(), .account = "heavy"});
  });
  PeakSink light;
  EXPECT_EQ(reason_of(load(light, {.account = "light"})), "ok");
  EXPECT_EQ(light.rows.size(), 4U);
  stop.request_stop();
  EXPECT_EQ(reason_of(waiting.get()), "cancelled");
  EXPECT_TRUE(heavy.rows.empty());
}

TEST_F(BatchThreads, AFailedLoadGivesBackItsSlots) {
  add_runs(20, counting_run(1, 1));
  for (int round = 0; round < 10; ++round) {
    PeakSink full;
    full.before_row = []() -> Result<void> { return fail(mzml::kTooManyRows, "Full."); };
    EXPECT_EQ(reason_of(load(full)), "too_many_rows");
  }
  EXPECT_TRUE(repository.load_slots().try_acquire("", 6));
}

}  // namespace
}  // namespace labport::test
