#include "catalogue/opensearch/cluster.h"

#include <ranges>

#include "base/text.h"
#include "catalogue/back_end.h"
#include "catalogue/reasons.h"
#include "net/reasons.h"

namespace labport::catalogue {
namespace {

Result<json::value> read_cluster_reply(const net::Response& response, const Cluster::Request& call,
                                       std::string_view index) {
  if (response.status == call.accepted_status) return json::value();
  if (response.status == 401 || response.status == 403) {
    return fail(kSignInRefused, "The cluster refused the request with status {}.", response.status);
  }
  // Allow for a document of the greatest depth inside the reply's own levels.
  Result<json::value> reply = parse_json(response.body, 2 * kDefaultJsonDepth);
  if (reply && response.status < 300) return reply;
  if (!reply) {
    return fail(kBackEndFailed, "The cluster's reply, with status {}, is not JSON.",
                response.status);
  }
  const json::value& error = member(*reply, {"error"});
  if (member(error, {"type"}) == "index_not_found_exception") {
    return fail(kBackEndFailed, "The cluster has no index {}.", quote(index));
  }
  if (refuses_case_insensitive(cause_of(error))) return cluster_too_old();
  const bool lost_shards =
      response.status >= 500 && member(error, {"type"}) == "search_phase_execution_exception";
  return fail(lost_shards ? kIncompleteSearch : kBackEndFailed, "The cluster answered {}: {}",
              response.status, cause_of(error));
}

}  // namespace

Result<ClusterAddress> ClusterAddress::parse(std::string_view text) {
  // The text is not repeated: it may hold a password.
  const auto malformed = fail(
      kInvalidSetting,
      "A cluster's address is http(s)://HOST:PORT[,HOST:PORT]/INDEX, with the index in lower case "
      "and no user name or password.");
  if (const std::size_t plus = text.find('+'); plus < text.find(':')) text.remove_prefix(plus + 1);
  while (text.ends_with('/')) text.remove_suffix(1);
  const std::size_t scheme = text.find("://");
  if (scheme == std::string_view::npos || text.contains('@')) return malformed;
  const std::size_t hosts = scheme + 3;
  const std::size_t path = text.find('/', hosts);
  if (path == std::string_view::npos) return malformed;
  const std::size_t last = text.rfind('/');
  ClusterAddress address{.index = std::string(text.substr(last + 1))};
  // Other characters could name several indices, or another API.
  if (address.index.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") !=
          std::string::npos ||
      address.index.find_first_of("_-.") == 0) {
    return malformed;
  }
  for (const auto host : std::views::split(text.substr(hosts, path - hosts), ',')) {
    Result<net::Url> node = net::Url::parse(fmt::format(
        "{}{}{}/", text.substr(0, hosts), std::string_view(host), text.substr(path, last - path)));
    if (!node || host.empty()) return malformed;
    address.nodes.push_back(*std::move(node));
  }
  if (address.nodes.empty()) return malformed;
  return address;
}

Result<json::value> Cluster::send(Request call, const Work& work) const {
  constexpr std::string_view kIndex = "{index}";
  if (call.path.starts_with(kIndex)) call.path.replace(0, kIndex.size(), address_.index);
  for (int retries = 0;; ++retries) {
    const net::Response response = TRY(fetch_from_any_node(call, work));
    if (response.status != kBusyStatus || retries == call.busy_retries) {
      return read_cluster_reply(response, call, address_.index);
    }
    TRY(back_off(retries, work));
  }
}

Result<void> back_off(int earlier_retries, const Work& work) {
  return work.pause(std::chrono::milliseconds(100U << static_cast<unsigned>(earlier_retries)));
}

Result<net::Response> Cluster::fetch_from_any_node(const Request& call, const Work& work) const {
  net::Request request{.method = call.method,
                       .body = call.body,
                       .repeatable = call.repeatable,
                       .reach = net::Reach::own_origin,
                       .deadline = std::chrono::steady_clock::now() + timeout_,
                       .retry = {.retries = 0}};
  request.headers["Content-Type"] =
      call.path.contains("_bulk") ? "application/x-ndjson" : "application/json";
  if (!address_.authorization.empty())
    request.credentials["Authorization"] = address_.authorization;
  const std::size_t count = address_.nodes.size();
  for (std::size_t node = preferred_, left = count;; node = (node + 1) % count) {
    request.url = address_.nodes[node].redacted() + call.path;
    // A node that hangs must leave another the time to answer.
    request.timeout = left > 1 && call.repeatable ? timeout_ / 2 : timeout_;
    Result<net::Response> response = client_.fetch(request, work);
    const bool node_failed = response ? call.repeatable && response->status >= 502
                                      : response.error().is(net::kUnreachable) ||
                                            response.error().is(net::kUpstreamTimeout);
    preferred_ = node_failed ? (node + 1) % count : node;
    if (node_failed && --left > 0 && std::chrono::steady_clock::now() < request.deadline) continue;
    return response;
  }
}

Result<json::value> Cluster::search(const json::object& body, const Work& work,
                                    std::string_view parameters) const {
  return send({.path = fmt::format("{{index}}/_search?allow_partial_search_results=false{}",
                                   parameters),
               .body = to_text(body)},
              work)
      .and_then(if_complete);
}

Result<json::value> if_complete(json::value reply) {
  const json::value& shards = member(reply, {"_shards"});
  const auto total = read_count(member(shards, {"total"}));
  const auto successful = read_count(member(shards, {"successful"}));
  if (!total || !successful)
    return fail(kBackEndFailed, "The cluster's reply is no search result.");
  if (*successful < *total || read_count(member(shards, {"failed"})) > 0) {
    const auto failures = as_list(member(shards, {"failures"}));
    return fail(kIncompleteSearch, "Only {} of {} shards answered. {}", *successful, *total,
                failures.empty() ? "" : cause_of(member(failures.front(), {"reason"})));
  }
  if (member(reply, {"timed_out"}) == true) {
    return fail(kIncompleteSearch, "The cluster ran out of time for the search.");
  }
  return reply;
}

std::string cause_of(const json::value& error) {
  constexpr std::size_t kLongest = 400;
  const auto roots = as_list(member(error, {"root_cause"}));
  const json::value& cause = roots.empty() ? error : roots.front();
  const json::value& deeper = member(cause, {"caused_by"});
  std::string text = scalar_text(cause.is_object() ? member(cause, {"reason"}) : cause);
  text.resize(std::min(text.size(), kLongest));
  return deeper.is_object() ? text + ": " + cause_of(deeper) : text;
}

}  // namespace labport::catalogue
