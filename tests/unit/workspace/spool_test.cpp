#include "workspace/store/spool.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "base/temp_directory.h"
#include "support/results.h"

namespace labport::test {
namespace {

using Values = std::tuple<bool, std::int64_t, double, std::string>;

RC_GTEST_PROP(Spool, RowsReadBackAcrossBlocks, (const std::vector<Values>& values)) {
  const std::string large(100'000, 'x');
  std::vector<std::vector<Cell>> rows;
  for (const auto& [flag, whole, real, text] : values) {
    rows.push_back({flag, whole, Cell(), real, text});
    if (rows.size() % 16 == 0) rows.back().emplace_back(large);
    if (whole % 2 == 0) rows.push_back({flag, Cell(), whole, real, text, large});
    if (rows.size() % 7 == 0) rows.emplace_back();
  }
  const TempDirectory directory = value_of(TempDirectory::create());
  workspace::SpoolWriter writer(directory.path() / "rows", workspace::ScratchCharge(1 << 30));
  for (const auto& row : rows) RC_ASSERT(writer.add_row(row).has_value());
  RC_ASSERT(writer.flush().has_value());

  workspace::SpoolReader reader(value_of(SourceFile::open(directory.path() / "rows", "rows")));
  for (const auto& row : rows) RC_ASSERT(std::ranges::equal(value_of(reader.next()).value(), row));
  RC_ASSERT(!value_of(reader.next()).has_value());
}

TEST(Spool, TakesOnlyTheSameKindAndBitsForARepeat) {
  const std::vector<Cell> cells{0.0, -0.0, -0.0, std::int64_t{0}, 0.0, std::string_view(), Cell()};
  const TempDirectory directory = value_of(TempDirectory::create());
  workspace::SpoolWriter writer(directory.path() / "rows", workspace::ScratchCharge(1000));
  for (const Cell& cell : cells) ASSERT_TRUE(writer.add_row({&cell, 1}));
  ASSERT_TRUE(writer.flush());
  workspace::SpoolReader reader(value_of(SourceFile::open(directory.path() / "rows", "rows")));
  for (const Cell& cell : cells) {
    const Cell read = value_of(reader.next()).value().front();
    EXPECT_EQ(read, cell);
    if (const double* real = std::get_if<double>(&cell)) {
      EXPECT_EQ(std::signbit(std::get<double>(read)), std::signbit(*real));
    }
  }
}

TEST(Spool, StopsAtItsLimit) {
  const TempDirectory directory = value_of(TempDirectory::create());
  workspace::SpoolWriter writer(directory.path() / "rows", workspace::ScratchCharge(1000));
  const std::string large(1 << 20, 'x');
  EXPECT_EQ(reason_of(writer.add_row(std::vector<Cell>{large})), "workspace_full");
  EXPECT_EQ(fs::file_size(directory.path() / "rows"), 0U);
}

}  // namespace
}  // namespace labport::test
