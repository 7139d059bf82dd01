#include "brapi/paging/fetch_page.h"

#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

json::object with_paging(json::object parameters, const PageRequest& page) {
  if (page.size == 0) return parameters;
  parameters["page"] = page.number;
  parameters["pageSize"] = page.size;
  if (!page.token.empty()) parameters["pageToken"] = page.token;
  return parameters;
}

// The id under which the server stored a search's results. Empty if the reply holds the results.
std::string search_results_id_in(Reply& reply) {
  if (const json::array* rows = reply.rows(); rows != nullptr && !rows->empty()) return "";
  for (const std::string_view key : words_of(kToleratedQuirks.search_id_keys)) {
    if (std::string id = text_of(member(reply.result(), {key})); !id.empty()) return id;
  }
  return "";
}

// Breedbase sends an empty page of call sets as a list of one empty text.
ListPage page_of(Reply reply, std::string results_id = {}) {
  json::array* rows = reply.rows();
  if (rows != nullptr && rows->size() == 1 && rows->front() == "") rows->clear();
  return {.reply = std::move(reply), .results_id = std::move(results_id)};
}

Result<ListPage> poll(Endpoint& endpoint, const ListRequest& listing, std::string id,
                      const json::object& query, const Work& work) {
  const Limits& limits = endpoint.limits();
  const auto deadline = std::chrono::steady_clock::now() + limits.poll_timeout;
  const Request request{.path = path_of(listing.path.substr(1), id), .query = query};
  for (;;) {
    Reply reply = TRY(endpoint.send(request, work));
    if (reply.status != 202) return page_of(std::move(reply), std::move(id));
    if (std::chrono::steady_clock::now() + limits.poll_interval > deadline) {
      return fail(kSearchTimeout, "POST {} had no results after {} ms.", listing.path,
                  limits.poll_timeout.count());
    }
    TRY(work.pause(limits.poll_interval));
  }
}

}  // namespace

std::int64_t ListPage::row_count() {
  return reply.rows() != nullptr ? std::ssize(*reply.rows()) : 0;
}

std::optional<std::int64_t> ListPage::total() const { return count_of(reply.paging("totalCount")); }

std::string ListPage::next_token() const { return text_of(reply.paging("nextPageToken")); }

Result<ListPage> fetch_page(Endpoint& endpoint, const ListRequest& listing, const PageRequest& page,
                            const Work& work) {
  if (!page.results_id.empty())
    return poll(endpoint, listing, page.results_id, with_paging({}, page), work);
  json::object parameters = with_paging(listing.parameters, page);
  Request request{.path = listing.path, .kind = page.kind};
  if (!listing.by_search) {
    request.query = std::move(parameters);
    return page_of(TRY(endpoint.send(request, work)));
  }
  request.method = "POST";
  request.body = parameters;
  Reply reply = TRY(endpoint.send(request, work));
  std::string id = search_results_id_in(reply);
  if (id.empty() && reply.status == 202 && reply.rows() == nullptr) {
    return fail(kBadEnvelope, "POST {} was accepted, but gave no searchResultsDbId.", listing.path);
  }
  if (id.empty()) return page_of(std::move(reply));
  // The search has named the page. Some servers would take `page` here for a page of that page.
  json::object query;
  if (const json::value* size = parameters.if_contains("pageSize")) query["pageSize"] = *size;
  return poll(endpoint, listing, std::move(id), query, work);
}

}  // namespace labport::brapi
