#include "brapi/pedigree/relatives.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <ranges>

#include "base/parallel.h"
#include "base/text.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// The cap on one listing. A node past it is asked for again if needed.
constexpr std::size_t kMostNodesAtOnce = 5000;
constexpr std::size_t kMostIdsInSearch = 1000;
constexpr std::size_t kGetsInBatchPerSlot = 8;
constexpr std::size_t kMostFailedLookUps = 25;

const char* key_of(RelativeKind link) {
  return link == RelativeKind::parents ? "parents" : "progeny";
}

struct LineRecord {
  json::object node;
  Caveats caveats;
};

// GET /germplasm/{id}/pedigree or progeny. The standard does not page these, but a server may page
// the progeny. More pages are asked for only while its total says that some are left.
Result<LineRecord> fetch_line_record(Endpoint& endpoint, const std::string& path, RelativeKind kind,
                                     const Work& work) {
  const Reply first = TRY(endpoint.send({.path = path}, work));
  if (!first.result().is_object()) return fail(kBadEnvelope, "The server gave no record.");
  LineRecord record{.node = detached_copy(first.result().get_object())};
  const std::int64_t total = count_of(first.paging("totalCount")).value_or(0);
  const auto listed = as_list(member(first.result(), {"progeny"}));
  json::array progeny(listed.begin(), listed.end());
  const std::int64_t page_size = std::ssize(progeny);
  // A total of 1 may count the record itself.
  if (kind == RelativeKind::parents || total <= std::max<std::int64_t>(page_size, 1)) return record;
  const auto wanted = std::min(static_cast<std::size_t>(total), kMostLinesInWholePedigree);
  auto seen = progeny | std::views::transform([](const json::value& one) { return to_text(one); }) |
              std::ranges::to<std::set>();
  for (std::int64_t page = 1; page_size > 0 && progeny.size() < wanted; ++page) {
    const Result<Reply> next =
        endpoint.send({.path = path, .query = {{"page", page}, {"pageSize", page_size}}}, work);
    if (!next) break;
    const std::size_t before = progeny.size();
    for (const json::value& child : as_list(member(next->result(), {"progeny"}))) {
      if (seen.insert(to_text(child)).second) progeny.push_back(child);
    }
    if (progeny.size() == before) break;
  }
  if (std::ssize(progeny) < total) {
    record.caveats.add(
        {.severity = Severity::missing_rows,
         .kind = "list_ended_early",
         .text = fmt::format("{} progeny came of a reported {}.", progeny.size(), total)});
  }
  record.node["progeny"] = std::move(progeny);
  return record;
}

}  // namespace

std::string first_few(std::span<const std::string> ids) {
  constexpr std::size_t kMostShown = 5;
  if (ids.size() <= kMostShown) return join(ids, ", ");
  return join(ids.first(kMostShown), ", ") + " and more";
}

bool is_unknown_relative(const json::object& relative) {
  const std::string id = text_at(relative, "germplasmDbId");
  const std::string name = text_at(relative, "germplasmName");
  if (id == "0" && name.empty()) return false;
  return (is_missing(id) || id == "0") && (is_missing(name) || to_lower(trim(name)) == "unknown");
}

std::string RelativesLookup::single_line_path() const {
  return link_ == RelativeKind::parents ? "pedigree" : "progeny";
}

bool RelativesLookup::is_offered() const {
  return connection_.can_list("pedigree") ||
         connection_.offers("germplasm/{}/" + single_line_path());
}

void RelativesLookup::store_node(const std::string& id, const json::object& node) {
  std::vector<json::object>& entries = known_[id];
  entries.clear();
  if (const auto name = unless_blank(text_at(node, "germplasmName"))) names_[id] = *name;
  for (const json::value& entry : array_at(node, key_of(link_))) {
    if (!entry.is_object()) continue;
    json::object& relative = entries.emplace_back(detached_copy(entry.get_object()));
    normalise_row(relative, connection_.dialect().pads_with_nulls);
    if (const auto name = unless_blank(text_at(relative, "germplasmName")))
      names_.emplace(text_at(relative, "germplasmDbId"), *name);
  }
}

bool RelativesLookup::searches() const {
  return connection_.can_search("pedigree") && !search_failed_;
}

std::vector<ListRequest> RelativesLookup::listings_for(std::span<const std::string> ids,
                                                       std::int64_t depth) const {
  const bool up = link_ == RelativeKind::parents;
  depth = std::min(depth, useful_depth_);
  // Each generation may double a search's reply, which should stay near a page.
  if (searches())
    depth = std::min<std::int64_t>(depth, std::bit_width(kMostIdsInSearch / ids.size()));
  const json::object options{{"includeParents", up || parents_ != nullptr},
                             {"includeProgeny", !up},
                             {up ? "pedigreeDepth" : "progenyDepth", depth}};
  std::vector<ListRequest> listings;
  if (searches()) {
    for (const auto some : ids | std::views::chunk(kMostIdsInSearch)) {
      listings.emplace_back("/search/pedigree", options, true).parameters["germplasmDbIds"] =
          json::array(some.begin(), some.end());
    }
  } else {
    for (const std::string& id : ids)
      listings.emplace_back("/pedigree", options).parameters["germplasmDbId"] = id;
  }
  return listings;
}

Result<void> RelativesLookup::fetch_batch(std::span<const std::string> ids, std::int64_t depth) {
  const std::vector<ListRequest> listings = listings_for(ids, depth);
  const std::set<std::string_view> asked(ids.begin(), ids.end());
  const std::size_t known_before = known_.size() + links_unknown_.size();
  // Where every node is of use, none that has come is turned away.
  const bool nodes_are_whole = connection_.dialect().pedigree_nodes_are_whole;
  const std::size_t max_nodes = nodes_are_whole ? kMostLinesInWholePedigree : kMostNodesAtOnce;
  std::size_t received = 0;
  std::map<std::string, json::object> without_links;
  const auto take = [&](json::value& node) -> Result<void> {
    const std::string id = text_of(member(node, {"germplasmDbId"}));
    const json::value& links = member(node, {key_of(link_)});
    if (id.empty()) return {};
    if (parents_ != nullptr && !array_at(node.get_object(), "parents").empty())
      parents_->store_node(id, node.get_object());
    shows_links_ = shows_links_ || links.is_array();
    const bool whole = nodes_are_whole || asked.contains(id);
    if (!as_list(links).empty() || (whole && links.is_array())) {
      store_node(id, node.get_object());
    } else if (asked.contains(id)) {
      without_links.emplace(id, detached_copy(node.get_object()));
    } else if (!known_.contains(id)) {
      // A node that was not asked for may come without its links, though it has some.
      links_unknown_.insert(id);
    }
    return {};
  };
  const Result<PagerResult> paged = fetch_all_pages(
      *connection_.endpoint, listings,
      {.id = "germplasmDbId",
       .page_size = connection_.limits().page_size,
       .max_rows = max_nodes * listings.size(),
       .trust_total = true,
       .drop_nonmatching = [&](std::vector<json::value*>& rows) { received += rows.size(); },
       .take = take},
      work_.silent());
  TRY(work_.check());
  // A node without the key has no relatives, unless this route never shows any and another does.
  if (shows_links_ || !connection_.offers("germplasm/{}/" + single_line_path())) {
    for (const auto& [id, node] : without_links) store_node(id, node);
  }
  // Where lines share their relatives, deep replies bring the same nodes again and again.
  const bool mostly_repeats = 4 * (known_.size() + links_unknown_.size() - known_before) < received;
  useful_depth_ = std::clamp<std::int64_t>(mostly_repeats ? useful_depth_ / 2 : useful_depth_ + 1,
                                           1, kMostGenerationsAtOnce);
  if (paged) return {};
  last_failure_ = paged.error().message;
  (searches() ? search_failed_ : list_failed_) = true;
  return fetch_from_list({ids.begin(), ids.end()}, depth);
}

// In batches, as each may answer for lines of the next.
Result<void> RelativesLookup::fetch_from_list(const std::vector<std::string>& ids,
                                              std::int64_t depth) {
  auto next = ids.begin();
  while (searches() || (connection_.offers("pedigree") && !list_failed_)) {
    const std::size_t size =
        connection_.limits().concurrency * (searches() ? kMostIdsInSearch : kGetsInBatchPerSlot);
    std::vector<std::string> batch;
    for (; next != ids.end() && batch.size() < size; ++next) {
      if (!known_.contains(*next)) batch.push_back(*next);
    }
    if (batch.empty()) break;
    TRY(fetch_batch(batch, depth));
  }
  return {};
}

Result<void> RelativesLookup::fetch_one_by_one(const std::vector<std::string>& ids) {
  if (!connection_.offers("germplasm/{}/" + single_line_path())) return {};
  std::vector<Result<LineRecord>> records(ids.size());
  // A server that has stopped answering is not asked for each of thousands of lines.
  std::atomic<std::size_t> failures_in_a_row = 0;
  TRY(parallel_for(ids.size(), connection_.limits().concurrency, [&](std::size_t i) {
    if (failures_in_a_row >= kMostFailedLookUps) {
      records[i] = fail(kUnavailable, "The server failed {} times in a row.", kMostFailedLookUps);
      return work_.check();
    }
    records[i] =
        fetch_line_record(*connection_.endpoint,
                          path_of("germplasm", ids[i]) + '/' + single_line_path(), link_, work_);
    if (records[i]) {
      failures_in_a_row = 0;
    } else if (!records[i].error().is(kNotFound)) {
      ++failures_in_a_row;
    }
    return work_.check();
  }));
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!records[i]) {
      last_failure_ = records[i].error().message;
      continue;
    }
    store_node(ids[i], records[i]->node);
    caveats_.append(records[i]->caveats, "Germplasm " + ids[i]);
  }
  return {};
}

Result<void> RelativesLookup::fetch(std::vector<std::string> ids, std::int64_t depth) {
  const auto drop_known = [&] {
    return std::erase_if(ids, [&](const auto& id) { return known_.contains(id); });
  };
  drop_known();
  last_failure_.clear();
  if (!ids.empty() && !links_unknown_.empty() && searches()) {
    // Ask also for the later generations whose links are unknown: they fit in the same search.
    links_unknown_.insert_range(ids);
    TRY(fetch_from_list(std::exchange(links_unknown_, {}) | std::ranges::to<std::vector>(), depth));
    drop_known();
  }
  while (!ids.empty()) {
    TRY(fetch_from_list(ids, depth));
    if (drop_known() == 0) break;
    // Other generations may have filled the cap, so ask for the rest without them.
    depth = 0;
  }
  TRY(fetch_one_by_one(ids));
  drop_known();
  if (ids.empty()) return {};
  caveats_.add(
      {.severity = Severity::missing_rows,
       .kind = "relatives_unread",
       .text = fmt::format("The {} of {} germplasm could not be read ({}). {}", key_of(link_),
                           ids.size(), first_few(ids),
                           last_failure_.empty() ? "The server gave no record." : last_failure_)});
  return {};
}

const std::vector<json::object>* RelativesLookup::of(const std::string& id) const {
  const auto found = known_.find(id);
  return found != known_.end() ? &found->second : nullptr;
}

std::optional<std::string> RelativesLookup::name_of(const std::string& id) const {
  const auto found = names_.find(id);
  return found != names_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace labport::brapi
