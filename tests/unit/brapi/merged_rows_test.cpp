// Merging the rows of several servers.
#include "brapi/query/merged_rows.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

namespace labport::test {
namespace {

RC_GTEST_PROP(BrapiMergedRows, KeepEveryRecordOnceAndJoinOnlyUnambiguousPuis, ()) {
  // Each server's lines, as the number of their PUI. 0 is a line without one.
  const auto puis = *rc::gen::resize(
      6, rc::gen::container<std::vector<std::vector<int>>>(
             rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 8)))));
  std::vector<brapi::ServerRows> servers;
  std::multiset<std::string> expected;
  for (const std::vector<int>& lines : puis) {
    brapi::ServerRows& server =
        servers.emplace_back(std::to_string(servers.size()), brapi::kGermplasm);
    for (const int pui : lines) {
      const std::string id = std::to_string(server.rows().size());
      server.add({{"germplasmDbId", id}, {"germplasmPUI", pui > 0 ? std::to_string(pui) : ""}});
      expected.insert(server.alias() + '/' + id);
    }
  }

  std::multiset<std::string> given;
  const auto check_row = [&](const brapi::MergedRow& row) -> Result<void> {
    const int pui = std::stoi(row.pui.value_or("0"));
    std::int64_t holders = 0;
    bool ambiguous = pui == 0;
    for (const std::vector<int>& lines : puis) {
      holders += std::ranges::count(lines, pui);
      ambiguous = ambiguous || std::ranges::count(lines, pui) > 1;
    }
    RC_ASSERT(std::ssize(row.sources) == (ambiguous ? 1 : holders));
    RC_ASSERT(row.conflicts.empty());
    for (const brapi::SourceRecord& source : row.sources)
      given.insert(source.alias + '/' + source.dbId.value_or(""));
    return {};
  };
  RC_ASSERT(merge_rows(servers, check_row).has_value());
  RC_ASSERT(given == expected);
}

}  // namespace
}  // namespace labport::test
