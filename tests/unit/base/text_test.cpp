#include "base/text.h"

#include <gtest/gtest.h>

namespace labport::test {
namespace {

TEST(Text, AListHasOnlyItsWholeWords) {
  for (const char* word : {"min", "arg_max", "//"}) EXPECT_TRUE(has_word("min  arg_max //", word));
  for (const char* other : {"", " ", "max", "/", "MIN", "arg_max //"}) {
    EXPECT_FALSE(has_word(" min  arg_max // ", other)) << other;
  }
}

TEST(Text, NamesTheFirstFewAndCountsTheRest) {
  const std::vector<std::string> names{"a", "b", "c"};
  EXPECT_EQ(join_first(names, 10), "a, b, c and 7 more");
  EXPECT_EQ(quote_first_few(names, 3), R"("a", "b", "c")");
  EXPECT_EQ(quote_first_few(names, 2), R"("a", "b" and 1 more)");
}

}  // namespace
}  // namespace labport::test
