#include "chat/results.h"

#include <charconv>

#include "base/json.h"
#include "base/text.h"

namespace labport::chat {
namespace {

// Under these keys is the user's data, in which a column may be called anything.
bool holds_rows(std::string_view key) {
  return key == "rows" || key == "results" || key == "hits" || key == "aggregations";
}

bool is_caveat(std::string_view key) {
  return key == "warnings" || key == "notes" || key == "notice" || key == "incomplete" ||
         key == "truncated";
}

// NOLINTNEXTLINE(misc-no-recursion): the JSON parser bounds the depth.
void gather_warnings(const json::value& value, std::vector<std::string>& warnings) {
  if (value.is_array()) {
    for (const json::value& item : value.get_array()) gather_warnings(item, warnings);
  }
  if (!value.is_object()) return;
  for (const auto& [key, item] : value.get_object()) {
    if (key != "warnings") {
      if (!holds_rows(key)) gather_warnings(item, warnings);
      continue;
    }
    for (const json::value& warning : as_list(item)) {
      std::string text = scalar_text(warning);
      if (!std::ranges::contains(warnings, text)) warnings.push_back(std::move(text));
    }
  }
}

constexpr std::string_view kMoreItems = "… and ";

// A list that was shortened before ends with the count of those that it lost.
std::size_t whole_length(const json::array& list) {
  const std::string_view last = text_in(list.back());
  if (!last.starts_with(kMoreItems)) return list.size();
  std::size_t lost = 1;
  const std::string_view count = last.substr(kMoreItems.size());
  std::from_chars(std::to_address(count.begin()), std::to_address(count.end()), lost);
  return list.size() - 1 + lost;
}

// With at most `most` items in each list, and as much cut from its texts and wide objects.
// NOLINTNEXTLINE(misc-no-recursion): as above.
json::value cut_to(const json::value& value, std::size_t most, bool is_data) {
  constexpr std::size_t kBytesPerItem = 40;
  constexpr std::size_t kFewestBytes = 80;  // Enough for a table's name.
  constexpr std::size_t kFewestKeys = 12;
  if (value.is_string())
    return json::value(shorten(value.get_string(), kFewestBytes + (most * kBytesPerItem)));
  if (value.is_array()) {
    const json::array& all = value.get_array();
    // A list of names, such as the columns, is cheap and of little use in part.
    const bool is_flat = !all.empty() && all.front().is_string();
    json::array kept;
    for (const json::value& item : all | std::views::take(is_flat ? most * 4 : most)) {
      kept.push_back(cut_to(item, most, is_data));
    }
    if (kept.size() < all.size())
      kept.emplace_back(fmt::format("{}{} more", kMoreItems, whole_length(all) - kept.size()));
    return kept;
  }
  if (!value.is_object()) return value;
  json::object kept;
  for (const auto& [key, item] : value.get_object()) {
    if (!is_data && is_caveat(key)) {
      // The warnings of the handles are among those of the whole.
      if (key != "warnings") kept[key] = item;
    } else if (kept.size() < kFewestKeys + (most * 4)) {
      kept[key] = cut_to(item, most, is_data || holds_rows(key));
    } else {
      kept["…"] = "and more";
    }
  }
  return kept;
}

}  // namespace

std::vector<std::string> warnings_in(std::string_view tool, const json::object& result) {
  std::vector<std::string> warnings;
  gather_warnings(result, warnings);
  // The servers that these replace call their warnings notes.
  if (tool == "execute_query" || tool == "brapi_connect" || tool == "brapi_server_info") {
    gather_warnings(json::object{{"warnings", member(result, "notes")}}, warnings);
  }
  if (warnings.empty() && member(result, "incomplete") == true) {
    warnings.push_back(fmt::format("The result of {} lacks rows of its source.", tool));
  }
  return warnings;
}

Shortened shortened(const json::object& result, std::size_t max_bytes) {
  const std::size_t whole_bytes = to_text(result).size();
  if (whole_bytes <= max_bytes) return {.result = result};
  const json::value whole = result;
  std::vector<std::string> warnings;
  gather_warnings(whole, warnings);
  const auto with_items = [&](std::size_t most) {
    json::object cut{
        {"shortened", "Only part is here. Count and aggregate in SQL, not from this."}};
    if (!warnings.empty()) cut["warnings"] = json::array(warnings.begin(), warnings.end());
    const json::value rest = cut_to(whole, most, false);
    for (const auto& [key, item] : rest.get_object()) cut.emplace(key, item);
    return cut;
  };
  // No item takes less than two bytes.
  const auto counts = std::views::iota(std::size_t{1}, max_bytes / 2 + 1);
  const auto too_many = std::ranges::partition_point(
      counts, [&](std::size_t most) { return to_text(with_items(most)).size() <= max_bytes; });
  json::object cut = with_items(static_cast<std::size_t>(too_many - counts.begin()));
  if (to_text(cut).size() >= whole_bytes) return {.result = result};
  return {.result = std::move(cut), .is_cut = true};
}

}  // namespace labport::chat
