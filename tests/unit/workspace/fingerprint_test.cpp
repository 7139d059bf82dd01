#include "workspace/recipe/fingerprint.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

#include "base/file_content.h"
#include "base/work.h"
#include "support/files.h"

namespace labport::test {
namespace {

using LabelledValues = std::vector<std::pair<std::string, double>>;

workspace::Fingerprint fingerprint_of(const LabelledValues& rows) {
  workspace::Fingerprinter fingerprinter(std::vector<std::string>{"label", "value"});
  for (const auto& [label, value] : rows) {
    fingerprinter.add_cell(0, std::string_view(label));
    fingerprinter.add_cell(1, value);
    fingerprinter.end_row();
  }
  return fingerprinter.finish();
}

double gap_between(const LabelledValues& left, const LabelledValues& right) {
  return rounding_between(fingerprint_of(left), fingerprint_of(right)).value_or(INFINITY);
}

// Many are round, as 2.5 is, which is where rounding to a grid would go wrong.
LabelledValues some_labelled_values() {
  LabelledValues rows(*rc::gen::inRange<std::size_t>(2, 200));
  for (int number = 0; auto& [label, value] : rows) {
    label = fmt::to_string(number++);
    value = std::ldexp(*rc::gen::inRange(1, 5000), *rc::gen::inRange(-300, 300)) *
            *rc::gen::element(1, -1);
  }
  return rows;
}

TEST(Fingerprint, OrderAndLastDigitsDoNotCount) {
  EXPECT_TRUE(rc::check([] {
    const LabelledValues rows = some_labelled_values();
    LabelledValues again(rows.rbegin(), rows.rend());
    for (auto& [label, value] : again) value *= 1 + (*rc::gen::inRange(-8, 9) * 1e-16);
    RC_ASSERT(gap_between(rows, again) < 1e-13);
    RC_ASSERT(fingerprint_of(rows).ordered_digest != fingerprint_of(again).ordered_digest);
  }));
}

TEST(Fingerprint, OneSmallChangeCountsHoweverLargeTheOtherValues) {
  EXPECT_TRUE(rc::check([] {
    const LabelledValues rows = some_labelled_values();
    LabelledValues changed = rows;
    changed[*rc::gen::inRange(0UZ, rows.size())].second *= 1 + 1e-10;
    RC_ASSERT(gap_between(rows, changed) > 1e-13);
  }));
}

TEST(Fingerprint, ValuesBelongToTheirRows) {
  EXPECT_GT(gap_between({{"a", 1}, {"b", 2}}, {{"a", 2}, {"b", 1}}), 1e-9);
  EXPECT_GT(gap_between({{"a", 1}, {"b", 1.000001}}, {{"a", 1.000001}, {"b", 1}}), 1e-9);
  EXPECT_GT(gap_between({{"a", 1}, {"a", 1}, {"b", 1}}, {{"a", 1}, {"b", 1}, {"b", 1}}), 1e-9);
  EXPECT_GT(gap_between({{"a", NAN}}, {{"a", INFINITY}}), 1e-9);
  EXPECT_EQ(gap_between({{"a", 0.0}, {"b", NAN}}, {{"a", -0.0}, {"b", -NAN}}), 0);
}

TEST(FileContent, IsTheDigestOfTheFileAsItWasReadOrNothing) {
  const Folder folder;
  const SourceFile file = folder.write("a", "");
  const FileContent asked_early(file.path(), file.stamp());
  const FileContent asked_late(file.path(), file.stamp());
  // xxHash's own test vector for no bytes.
  EXPECT_EQ(value_of(asked_early.digest({})), "99aa06d3014798d86001c324468d497f");
  std::ignore = folder.write("a", "changed");
  EXPECT_EQ(value_of(asked_early.digest({})), "99aa06d3014798d86001c324468d497f");
  EXPECT_EQ(value_of(asked_late.digest({})), std::nullopt);
}

}  // namespace
}  // namespace labport::test
