#include "brapi/phenotypes/scale.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/results.h"

namespace labport::test {
namespace {

brapi::Scale scale_with(std::string_view type, std::string_view categories) {
  const json::value valid = json::object{{"categories", value_of(parse_json(categories))}};
  return brapi::Scale::of({{"scale", json::object{{"dataType", type}, {"validValues", valid}}}});
}

TEST(Scale, ReadsCategoriesInEachSpelling) {
  for (
      const char* categories : {
          R"([{"value": "1", "label": "white"}, {"value": 3, "label": "purple"}])",
          R"([{"value": "1=white", "label": "1=white"}, {"value": "3=purple", "label": "3=purple"}])",
          R"(["1 = white", null, "3=purple"])",
      }) {
    const brapi::Scale scale = scale_with("Nominal", categories);
    EXPECT_EQ(scale.violation("1"), std::nullopt) << categories;
    ASSERT_NE(scale.category("3.0"), nullptr) << categories;
    EXPECT_EQ(scale.category("3.0")->label, "purple");
    EXPECT_THAT(scale.violation("2").value_or(""), testing::HasSubstr("1 (white), 3 (purple)"));
  }
}

TEST(Scale, AComparisonIsOneCategory) {
  const brapi::Scale scale = scale_with("Ordinal", R"(["<=5", ">=6"])");
  EXPECT_EQ(scale.violation("<=5"), std::nullopt);
  EXPECT_NE(scale.violation("<"), std::nullopt);
}

TEST(Scale, AdmitsSeveralCategoriesOnlyWhereItsTypeDoes) {
  const char* defects = R"(["Crack", "Rot", "Scab"])";
  EXPECT_EQ(scale_with("Multicat", defects).violation("Crack:Rot"), std::nullopt);
  EXPECT_NE(scale_with("Nominal", defects).violation("Crack:Rot"), std::nullopt);
  for (const char* value : {"Crack:Mould", "Crack:", ":", ""})
    EXPECT_NE(scale_with("Multicat", defects).violation(value), std::nullopt) << value;
}

}  // namespace
}  // namespace labport::test
