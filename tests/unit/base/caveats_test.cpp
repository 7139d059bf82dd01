#include "base/caveats.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/text.h"

namespace labport::test {
namespace {

using testing::ElementsAre;

TEST(Caveats, MissingRowsComeFirstAndNotesApart) {
  Caveats caveats;
  caveats.note("Cells are separated by tabs.");
  caveats.warn("Check the header.");
  EXPECT_FALSE(caveats.incomplete());
  caveats.add_missing_rows("Page 2 failed.");
  caveats.warn("Check the header.");
  EXPECT_TRUE(caveats.incomplete());
  EXPECT_THAT(caveats.warnings(), ElementsAre("Page 2 failed.", "Check the header."));
  EXPECT_THAT(caveats.notes(), ElementsAre("Cells are separated by tabs."));
}

TEST(Caveats, OneTextAboutManyFilesIsOneLine) {
  Caveats of_one_run;
  of_one_run.warn("Times were taken as seconds.");
  Caveats all;
  for (char name = 'a'; name <= 'g'; ++name) all.append(of_one_run, std::string(1, name));
  EXPECT_THAT(all.warnings(),
              ElementsAre("a, b, c, d, e and 2 more: Times were taken as seconds."));
}

TEST(Caveats, ManyOfOneKindDoNotCrowdOutAnother) {
  Caveats caveats;
  for (int i = 0; i < 1000; ++i) {
    const std::string name = fmt::format("c{}", i);
    caveats.add({.kind = "stays_text", .text = name + " stays text.", .columns = {name}});
  }
  caveats.warn("The last row is a total.");
  const std::vector<std::string> lines = caveats.warnings();
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(lines[0],
            "c0 stays text. c1 stays text. c2 stays text. "
            "And 997 more of this kind (stays text), about c3, c4, c5, c6, c7 and 992 more.");
  EXPECT_EQ(lines[1], "The last row is a total.");
}

TEST(Caveats, WarningsAreBoundedAndNeverHideMissingRows) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, std::uint16_t>>& shapes) {
    Caveats caveats;
    for (const auto& [kind, size] : shapes) {
      caveats.add({.kind = std::string(kind % 3U, 'k'), .text = std::string(size % 3000U, 'x')});
    }
    caveats.add_missing_rows("Rows are missing.");
    const std::vector<std::string> lines = caveats.warnings();
    RC_ASSERT(lines.front() == "Rows are missing.");
    RC_ASSERT(join(lines, "").size() <= Caveats::kMostBytesShown + 100);
  }));
}

}  // namespace
}  // namespace labport::test
