#include "catalogue/values.h"

#include <fnmatch.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "base/dates.h"
#include "catalogue/embedded/inverted_index.h"
#include "catalogue/pattern.h"
#include "support/results.h"

namespace labport::test {
namespace {

using namespace catalogue;  // NOLINT(google-build-using-namespace)

RC_GTEST_PROP(CatalogueValues, KeysSortAsTheirDoublesDo, (double a, double b)) {
  RC_PRE(std::isfinite(a) && std::isfinite(b) && a < b);
  const Field field{.type = "double", .kind = FieldKind::real};
  const auto key = [&](double x) { return key_of_rank(value_of(stored_rank(field, x)).value()); };
  RC_ASSERT(key(a) < key(b));
  RC_ASSERT(real_of_rank(rank_of_key(key(a))) == a);
}

RC_GTEST_PROP(CatalogueDates, AWrittenDateReadsBackAndItsDayCoversIt, ()) {
  const auto time = *rc::gen::inRange<std::int64_t>(-60'000'000'000'000, 250'000'000'000'000);
  const std::string text = iso_date(time);
  RC_ASSERT(parse_iso_date(text).value().first == time);
  const DateSpan day = parse_iso_date(text.substr(0, kDayLength)).value();
  RC_ASSERT(day.first <= time && time <= day.last && day.last - day.first == 86'399'999);
  RC_ASSERT(parse_date_expression(text + "||/d").value().last == day.last);
}

TEST(CatalogueDates, MathClampsToTheMonthAndRoundsBothWays) {
  const DateSpan span = parse_date_expression("2020-01-31||+1M/w").value();
  EXPECT_EQ(iso_date(span.first), "2020-02-24T00:00:00.000Z");
  EXPECT_EQ(iso_date(span.last), "2020-03-01T23:59:59.999Z");
  for (const char* bad : {"2021-02-29", "2020-06-15T24", "now-1", "now+999999y", "2020-6-1", ""}) {
    EXPECT_FALSE(parse_date_expression(bad)) << bad;
  }
}

RC_GTEST_PROP(CataloguePattern, AWildcardMatchesAsTheCLibrarySays, ()) {
  const auto text_of = [](const std::string& letters) {
    return *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
  };
  const std::string pattern = text_of("aB*?") + 'a';
  const std::string value = text_of("abAB*");
  RC_ASSERT(Pattern::wildcard(pattern).matches(value) ==
            (::fnmatch(pattern.c_str(), value.c_str(), FNM_CASEFOLD) == 0));
  RC_ASSERT(Pattern::wildcard(escaped_wildcard(pattern)).matches(pattern));
}

}  // namespace
}  // namespace labport::test
