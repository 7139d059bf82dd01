#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <bit>

#include "base/temp_directory.h"
#include "support/results.h"
#include "tables/workbook/sheet.h"
#include "tables/workbook/xls_records.h"

namespace labport::test {
namespace {

using tables::NumberFormat;

TEST(NumberFormat, LettersOfAUnitAreNoDate) {
  for (const auto& [code, unit] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"(0 "mg/dL")", "mg/dL"},
           {R"(0.0\ \d\a\y\s)", "days"},
           {"0.0 days", "days"},
           {"0 µg", "µg"},
           {R"(General" h")", "h"},
           {"#,##0.00 [$€-407];[Red]-#,##0.00", "€"},
           {R"(_-* #,##0\ _€_-)", ""},
           {"[Magenta]0.00E+00", ""},
           {"0.0%", "%"}}) {
    const NumberFormat format = NumberFormat::of_code(code);
    EXPECT_EQ(format.date_time(95, false), std::nullopt) << code;
    EXPECT_EQ(format.unit, unit) << code;
  }
}

TEST(NumberFormat, DaysAreShownAsTheFormatSays) {
  const auto shown = [](std::string_view code, double days) {
    return NumberFormat::of_code(code).date_time(days, false);
  };
  EXPECT_EQ(shown("[$-409]DD/MM/YYYY;@", 45376), "2024-03-25");
  EXPECT_EQ(shown("yyyy年m月d日", 45376.5), "2024-03-25 12:00:00");
  EXPECT_EQ(shown("[mm]:ss.00", 1.25), "30:00:00");
  EXPECT_EQ(shown("d-mmm", 59), "1900-02-28");
  EXPECT_EQ(shown("d-mmm", 61), "1900-03-01");
  EXPECT_EQ(shown("d-mmm", -1), std::nullopt);
}

RC_GTEST_PROP(XlsRecords, AnIntegerOfThirtyBitsKeepsItsSign, ()) {
  const int value = *rc::gen::resize(100, rc::gen::inRange(-(1 << 29), 1 << 29));
  const std::uint32_t field = std::bit_cast<std::uint32_t>(value) << 2U;
  RC_ASSERT(tables::decode_rk(field | 2U) == value);
  RC_ASSERT(tables::decode_rk(field | 3U) == value / 100.0);
}

RC_GTEST_PROP(SpillBuffer, AnyRangeReadsBackWhereverMemoryEnds,
              (const std::vector<std::string>& pieces, std::uint8_t memory_bytes)) {
  const TempDirectory directory = value_of(TempDirectory::create());
  tables::SpillBuffer spill(directory.path() / "spill", memory_bytes);
  std::string whole;
  for (const std::string& piece : pieces) {
    RC_ASSERT(spill.append(piece).has_value());
    whole += piece;
  }
  RC_ASSERT(spill.seal().has_value());
  const auto offset = *rc::gen::inRange<std::size_t>(0, whole.size() + 1);
  const auto size = *rc::gen::inRange<std::size_t>(0, whole.size() - offset + 1);
  std::string buffer;
  RC_ASSERT(std::string(value_of(spill.read(offset, size, buffer))) == whole.substr(offset, size));
}

}  // namespace
}  // namespace labport::test
