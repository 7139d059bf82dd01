#include "brapi/paging/pager.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <set>

#include "brapi/reasons.h"
#include "support/results.h"

namespace labport::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

enum class StatedTotal : std::uint8_t { right, absent, so_far, low, high };

// A list of the rows {"id": 0} to {"id": count - 1}, served with the faults of real servers.
struct FakeList {
  std::int64_t count = 0;
  std::int64_t page_cap = 1000;
  StatedTotal total = StatedTotal::right;
  bool by_token = false;
  std::int64_t overlap = 0;  // Rows that a page shares with the one before.
  bool ignores_page = false;
  std::set<std::int64_t> failing_pages;
  std::set<std::int64_t> withheld_rows;  // Left out of their pages, though the total counts them.

  [[nodiscard]] Result<brapi::ListPage> page(const brapi::PageRequest& request) const {
    std::int64_t number = ignores_page ? 0 : request.number;
    if (by_token) number = request.token.empty() ? 0 : std::stoll(request.token);
    if (failing_pages.contains(number)) {
      auto error = fail(brapi::kUnavailable, "HTTP 500.");
      error.error().context["status"] = 500;
      return error;
    }
    const std::int64_t size = std::min(request.size, page_cap);
    const std::int64_t first = std::min(count, number * std::max<std::int64_t>(1, size - overlap));
    const std::int64_t end = std::min(count, first + size);
    json::array rows;
    for (std::int64_t id = first; id < end; ++id) {
      if (!withheld_rows.contains(id)) rows.emplace_back(json::object{{"id", id}});
    }
    json::object pagination{{"pageSize", size}};
    if (total == StatedTotal::right) pagination["totalCount"] = count;
    if (total == StatedTotal::so_far) pagination["totalCount"] = end;
    if (total == StatedTotal::low) pagination["totalCount"] = count / 2;
    if (total == StatedTotal::high) pagination["totalCount"] = 3 * count + 1;
    if (by_token) pagination["nextPageToken"] = end < count ? std::to_string(number + 1) : "";
    const json::object envelope{{"metadata", json::object{{"pagination", pagination}}},
                                {"result", json::object{{"data", rows}}}};
    return brapi::ListPage{.reply = {.status = 200, .envelope = envelope}};
  }
};

struct PagedIds {
  std::vector<std::int64_t> ids;
  brapi::PagerResult result;
};

// One listing for each of `lists`.
Result<PagedIds> page_through(const std::vector<FakeList>& lists, std::int64_t page_size,
                              std::int64_t max_rows = 1000, const Work& work = {}) {
  std::vector<brapi::ListRequest> listings;
  listings.reserve(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i)
    listings.push_back({.path = "/rows", .parameters = {{"list", i}}});
  const brapi::PageSource source{
      .fetch = [&](const brapi::ListRequest& listing, const brapi::PageRequest& request,
                   const Work& of_page) -> Result<brapi::ListPage> {
        TRY(of_page.check());
        if (of_page.account != work.account) return fail(kInternalError, "The account was lost.");
        return lists.at(listing.parameters.at("list").to_number<std::size_t>()).page(request);
      },
      .concurrency = 3};
  PagedIds paged;
  paged.result = TRY(fetch_all_pages(source, listings,
                                     {.id = "id",
                                      .page_size = static_cast<std::size_t>(page_size),
                                      .max_rows = static_cast<std::size_t>(max_rows),
                                      .take = [&](json::value& row) -> Result<void> {
                                        paged.ids.push_back(row.at("id").as_int64());
                                        return {};
                                      }},
                                     work));
  return paged;
}

std::vector<std::int64_t> ids_below(std::int64_t count) {
  std::vector<std::int64_t> ids(static_cast<std::size_t>(count));
  std::ranges::iota(ids, 0);
  return ids;
}

// From `least` to `most`, both included.
std::int64_t any_number(std::int64_t least, std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

FakeList any_list() {
  return {.count = any_number(0, 40),
          .page_cap = any_number(2, 12),
          .total = static_cast<StatedTotal>(any_number(0, 4)),
          .by_token = any_number(0, 1) == 1};
}

RC_GTEST_PROP(Pager, GivesEveryRowOnceInOrderAndIsIncompleteOnlyShortOfTheTotal, ()) {
  const FakeList list = any_list();
  const std::int64_t page_size = any_number(2, 15);
  // One full page with no token and a wrong total looks just like a server that ignores `page`.
  const bool one_full_page =
      list.by_token && list.count > 0 && list.count <= std::min(page_size, list.page_cap);
  const bool total_agrees = list.total == StatedTotal::right || list.total == StatedTotal::so_far;
  RC_PRE(!one_full_page || total_agrees);
  const auto [ids, result] = value_of(page_through({list}, page_size, 1000, {.account = "ann"}));
  RC_ASSERT(ids == ids_below(list.count));
  RC_ASSERT(result.caveats.incomplete() == (list.total == StatedTotal::high));
  RC_ASSERT(result.total == (list.total == StatedTotal::high ? 3 * list.count + 1 : list.count));
}

RC_GTEST_PROP(Pager, StopsAtTheCapAndSaysSoOnlyIfARowWasLeft, ()) {
  FakeList list = any_list();
  list.total = StatedTotal::right;
  const std::int64_t cap = any_number(1, 41);
  const auto [ids, result] = value_of(page_through({list}, any_number(2, 15), cap));
  RC_ASSERT(ids == ids_below(std::min(cap, list.count)));
  RC_ASSERT(result.capped == (list.count > cap));
  RC_ASSERT(result.caveats.incomplete() == result.capped);
  RC_ASSERT(result.total == list.count);
}

RC_GTEST_PROP(Pager, RemovesOverlapAndCallsItCompleteOnlyIfTheTotalAgrees, ()) {
  const std::int64_t size = any_number(4, 10);
  const FakeList list{.count = any_number(size + 1, 40),
                      .total = *rc::gen::element(StatedTotal::right, StatedTotal::absent),
                      .overlap = any_number(1, size / 2)};
  const auto [ids, result] = value_of(page_through({list}, size));
  RC_ASSERT(ids == ids_below(list.count));
  RC_ASSERT(result.caveats.incomplete() == (list.total == StatedTotal::absent));
}

RC_GTEST_PROP(Pager, LosesOnlyTheRowsOfAFailedPageAndNamesIt, ()) {
  const std::int64_t size = any_number(2, 8);
  FakeList list{.count = any_number(size + 1, 40), .page_cap = size};
  const std::int64_t failing = any_number(1, (list.count - 1) / size);
  list.failing_pages = {failing};
  const auto [ids, result] = value_of(page_through({list}, any_number(size, 15)));
  std::vector<std::int64_t> expected = ids_below(list.count);
  std::erase_if(expected, [&](std::int64_t id) { return id / size == failing; });
  RC_ASSERT(ids == expected);
  RC_ASSERT(result.caveats.incomplete());
  RC_ASSERT(result.caveats.warnings().front().contains(
      fmt::format("page {} (rows {} to ", failing, failing * size + 1)));
}

RC_GTEST_PROP(Pager, NeverCallsShortPagesComplete, ()) {
  FakeList list = any_list();
  list.count += 1;
  list.total = StatedTotal::right;
  for (std::int64_t i = any_number(1, 4); i > 0; --i)
    list.withheld_rows.insert(any_number(0, list.count - 1));
  const auto [ids, result] = value_of(page_through({list}, any_number(2, 15)));
  RC_ASSERT(result.caveats.incomplete());
  RC_ASSERT(result.total == list.count);
  RC_ASSERT(std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end());
}

RC_GTEST_PROP(Pager, TakesTheUnionOfSeveralListings, ()) {
  std::vector<FakeList> lists{any_list(), any_list(), any_list(), any_list()};
  for (FakeList& list : lists) list.total = StatedTotal::right;
  const auto [ids, result] = value_of(page_through(lists, any_number(2, 15)));
  RC_ASSERT(ids == ids_below(std::ranges::max(lists, {}, &FakeList::count).count));
  RC_ASSERT(!result.caveats.incomplete());
}

TEST(Pager, NoticesAServerThatRepeatsItsFirstPage) {
  const auto [ids, result] = value_of(page_through({{.count = 25, .ignores_page = true}}, 10));
  EXPECT_EQ(ids, ids_below(10));
  EXPECT_TRUE(result.caveats.incomplete());
  EXPECT_THAT(result.caveats.warnings(), Contains(HasSubstr("page 1 repeated earlier rows")));
}

TEST(Pager, GivesUpAfterThreeFailedPagesInARow) {
  const auto [ids, result] =
      value_of(page_through({{.count = 100, .failing_pages = {2, 3, 4}}}, 10));
  EXPECT_EQ(ids, ids_below(20));
  EXPECT_THAT(result.caveats.warnings(), Contains(HasSubstr("no page after page 4 was read")));
}

TEST(Pager, FailsOnlyIfNoListingHasAFirstPage) {
  const FakeList broken{.count = 5, .failing_pages = {0}};
  EXPECT_EQ(reason_of(page_through({broken}, 10)), "upstream_unavailable");
  const auto [ids, result] = value_of(page_through({broken, {.count = 3}}, 10));
  EXPECT_EQ(ids, ids_below(3));
  EXPECT_THAT(result.caveats.warnings(), Contains(HasSubstr(R"({"list":0} are missing)")));
}

TEST(Pager, EndsAsCancelledWhenStoppedBetweenPages) {
  const std::stop_source stop;
  const Work work{.stop = stop.get_token(),
                  .on_progress = [&](const Progress&) { stop.request_stop(); }};
  EXPECT_EQ(reason_of(page_through({{.count = 500}}, 5, 1000, work)), "cancelled");
}

}  // namespace
}  // namespace labport::test
