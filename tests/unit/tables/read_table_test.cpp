#include "tables/read_table.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <cmath>
#include <ranges>

#include "support/tables.h"
#include "tables/cell_parsing.h"

namespace labport::test {
namespace {

using tables::DateOrder;
using tables::DecimalMark;
using TextRows = std::vector<std::vector<std::string>>;

RC_GTEST_PROP(ReadTable, QuotedCellsSurviveAnySeparatorAndLineEnd, ()) {
  const auto inside =
      rc::gen::container<std::string>(rc::gen::elementOf(std::string(",;\t|\"\n #")));
  const auto cell =
      rc::gen::map(rc::gen::scale(0.1, inside), [](const auto& s) { return "x" + s + "x"; });
  const auto width = *rc::gen::inRange<std::size_t>(1, 5);
  const auto row = rc::gen::container<std::vector<std::string>>(width, cell);
  const auto rows = *rc::gen::container<TextRows>(*rc::gen::inRange<std::size_t>(1, 8), row);
  const char separator = *rc::gen::element(',', ';', '\t', '|');
  const std::string end = *rc::gen::element("\n", "\r\n", "\r", "\n\n");
  std::string text;
  for (const auto& cells : rows) {
    for (const std::string& each : cells) {
      text += '"';
      for (const char c : each) text.append(c == '"' ? 2 : 1, c);
      text += '"' + (&each == &cells.back() ? end : std::string(1, separator));
    }
  }
  std::vector<std::string> expected;
  for (const auto& cells : rows | std::views::drop(1)) expected.push_back(join(cells, "|"));
  RC_ASSERT(read_text(text, {.header = true}).rows == expected);
}

// Whatever the text, its division among threads changes no row, type or warning.
RC_GTEST_PROP(ReadTable, PartsOfAnySizeGiveTheSameTable, ()) {
  const std::vector<std::vector<std::string>> sorts{
      {"1", "20", "+3", "-", "NA", "45306"},
      {"1.200", "980", "1.1", "1.10", "1E3", "0.5", "9007199254740993"},
      {"\"1,5\"", "\"1,234\"", "5 mg", "Inf"},
      {"01/02/2024", "25/02/2024", "2024-01-02", "2024-01-02 10:00", "2024-01-02 10:00Z"},
      {"NL", "NA", "AG", "true", "Total", "[Unknown]", "", "\"two\nlines\"", "\"stray", "2\""}};
  std::vector<std::vector<std::string>> columns(3);
  for (auto& cells : columns) {
    cells = *rc::gen::container<std::vector<std::string>>(
        *rc::gen::inRange<std::size_t>(1, 4), rc::gen::elementOf(*rc::gen::elementOf(sorts)));
  }
  std::string text = "a,b,c\n";
  for (int rows = *rc::gen::inRange(15, 40); rows > 0; --rows) {
    const int width = *rc::gen::weightedElement<int>({{20, 3}, {1, 2}, {1, 4}});
    for (int i = 0; i < width; ++i) {
      const auto& cells = columns.at(static_cast<std::size_t>(i % 3));
      text += *rc::gen::weightedOneOf<std::string>(
          {{9, rc::gen::just(cells.front())}, {1, rc::gen::elementOf(cells)}});
      text += i + 1 < width ? ',' : '\n';
    }
  }
  const auto read = [&](std::size_t part_bytes) {
    return try_read_text(text, {.part_bytes = part_bytes}).transform_error([](const Error& error) {
      return error.message;
    });
  };
  RC_ASSERT(bool{read(*rc::gen::inRange<std::size_t>(1, 100)) == read(text.size())});
}

TEST(ReadTable, ACharacterOrALineEndMayStraddleTwoReads) {
  constexpr std::size_t kReadBytes = 1 << 20;
  const std::string filler(kReadBytes - 4, 'x');
  EXPECT_THAT(read_text("a\r\n" + filler + "µ\r\n").rows, testing::ElementsAre(filler + "µ"));
  EXPECT_THAT(read_text("a\n\"" + filler + "\r\ny\"").rows, testing::ElementsAre(filler + "\ny"));
}

RC_GTEST_PROP(Spelling, ADoubleReadsBackExactlyWithEitherMark, ()) {
  const auto value = std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()));
  RC_PRE(std::isnormal(value));
  std::string text = fmt::format("{:.16e}", value);
  RC_ASSERT(tables::parse_number(text, DecimalMark::point).value().real == value);
  std::ranges::replace(text, '.', ',');
  RC_ASSERT(tables::parse_number(text, DecimalMark::comma).value().real == value);
}

RC_GTEST_PROP(Spelling, AShortDecimalIsRoundedAsTheLibraryRoundsIt,
              (std::int32_t whole, std::uint32_t fraction)) {
  const std::string text = fmt::format("{}.{}", whole, fraction);
  RC_ASSERT(tables::parse_number(text, DecimalMark::point).value().real ==
            parse_finite(text).value());
}

RC_GTEST_PROP(Spelling, GroupedDigitsAreTheSameIntegerButALeadingZeroIsNone, (std::int64_t value)) {
  const std::string grouped = fmt::format("{}", fmt::group_digits(value));
  RC_ASSERT(tables::parse_number(grouped, DecimalMark::point).value().integer.value() == value);
  RC_ASSERT(!tables::parse_number("0" + grouped, DecimalMark::point));
}

RC_GTEST_PROP(Spelling, EverySpellingOfADateIsThatDate, ()) {
  const std::chrono::sys_days day(std::chrono::days(*rc::gen::inRange(-30'000, 40'000)));
  const std::string iso = fmt::format("{:%F}", day);
  const auto read = [&](const std::string& format, DateOrder order) {
    const std::string text = fmt::format(fmt::runtime("{:" + format + "}"), day);
    RC_ASSERT(tables::parse_date_time(text, format).value().iso == iso);
    RC_ASSERT(tables::parse_date_time(text, order).value().iso == iso);
  };
  read("%d.%m.%Y", DateOrder::day_first);
  read("%m/%d/%Y", DateOrder::month_first);
  read(*rc::gen::element("%Y/%m/%d", "%d-%b-%Y", "%B %d, %Y", "%Y %b %d"),
       *rc::gen::element(DateOrder::day_first, DateOrder::month_first));
}

}  // namespace
}  // namespace labport::test
