#include "catalogue/arranger/arranger.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "base/text.h"
#include "catalogue/arranger/graphql.h"
#include "catalogue/arranger/merge_leaves.h"
#include "catalogue/mapping.h"

namespace labport::catalogue {
namespace {

// Turns a GraphQL error into ours. Keeps only its first line, as the rest is a stack trace.
std::unexpected<Error> graphql_error(const json::value& error) {
  constexpr std::size_t kLongest = 500;
  std::string message = scalar_text(error.is_object() ? member(error, {"message"}) : error);
  message.resize(std::min({message.find('\n'), message.size(), kLongest}));
  if (refuses_case_insensitive(message)) return cluster_too_old();
  if (message.contains("maxClauseCount")) {
    return fail(kUnsupportedQuery,
                "Arranger's cluster makes more than 1,024 clauses of this SQON. Put values of one "
                "field into one list, serve the index directly, or ask its operator to raise "
                "indices.query.bool.max_clause_count.");
  }
  if (const std::string words = to_lower(message);
      !words.contains("depth") || !words.contains("exceed"))
    return fail(kBackEndFailed, "Arranger failed: {}", message);
  return fail(
      kUnsupportedQuery,
      "Arranger's depth limit refuses these fields: {} A nested field in hits needs a depth "
      "of 5, and 4 more for each level. Ask its operator to raise GRAPHQL_MAX_DEPTH, or "
      "leave nested fields out of `fields` and aggregate them.",
      message);
}

// The codes with which Apollo, Arranger's GraphQL server, refuses a user.
bool is_sign_in_error(const json::value& error) {
  const json::value& code = member(error, {"extensions", "code"});
  return code == "UNAUTHENTICATED" || code == "FORBIDDEN";
}

class ArrangerIndex final : public Index {
 public:
  ArrangerIndex(Schema schema, CatalogueInfo info, const Arranger& server)
      : Index(std::move(schema)), info_(std::move(info)), server_(server) {}

  Result<SearchResult> search(const Search& given, const Work& work) const override {
    const Search search = with_merged_leaves(given);
    // Arranger's aggregations ignore a filter that matches nothing, so answer that one here.
    if (search.filter.is_nothing())
      return SearchResult{.facets = std::vector<Facet>(search.facets.size())};
    const GraphqlRequest request = TRY(write_request(search, schema(), info_.document_type));
    return read_reply(request.query.empty() ? json::value() : TRY(run(request, work)), search,
                      request);
  }

  Result<Caveats> scan(const Search& search, const DocumentVisitor& visit,
                       const Work& work) const override {
    if (search.filter.is_nothing()) return {};
    const Search page = with_merged_leaves(paged(search));
    Caveats caveats;
    caveats.warn(
        "Arranger gives only the first value of a list in a field that it does not declare "
        "isArray.");
    Progress progress{.stage = "reading documents"};
    for (json::value after; progress.done != progress.total;) {
      const GraphqlRequest request =
          TRY(write_request(page, schema(), info_.document_type, &after));
      const json::value data = TRY(run(request, work));
      const SearchResult found = TRY(read_reply(data, page, request));
      progress.total = progress.total.value_or(found.total);
      progress.done += found.documents.size();
      if (std::cmp_not_equal(found.total, *progress.total) || progress.done > progress.total ||
          (found.documents.empty() && found.total > 0)) {
        return fail(kIncompleteSearch,
                    "Arranger's pages do not add up to its total of {}. The index "
                    "may have changed meanwhile.",
                    *progress.total);
      }
      for (const json::object& document : found.documents) {
        TRY(work.check());
        TRY(visit(document));
      }
      caveats.append(found.caveats);
      for (const json::value& edge : as_list(member(data, {"hits", "edges"}))) {
        after = member(edge, {"searchAfter"});
      }
      work.report(progress);
    }
    return caveats;
  }

  std::vector<LineageInput> inputs() const override {
    return {LineageInput::of_url(server_.base_url() + info_.endpoint)};
  }

  Result<std::string> request_text(const Search& search) const override {
    if (search.filter.is_nothing()) return "";
    const bool whole = !search.wants_total && !search.selection.empty();
    const GraphqlRequest request = TRY(write_request(
        with_merged_leaves(whole ? paged(search) : search), schema(), info_.document_type));
    return fmt::format("Endpoint: {}{}\n\nGraphQL:\n{}\n\nVariables:\n{}", server_.base_url(),
                       info_.endpoint, request.query, to_text(request.variables));
  }

 private:
  static Search paged(const Search& search) {
    return {
        .filter = search.filter, .wants_total = true, .selection = search.selection, .count = 1000};
  }

  Result<json::value> run(const GraphqlRequest& request, const Work& work) const {
    const json::object body{{"query", request.query}, {"variables", request.variables}};
    const json::value reply = TRY(server_.send(info_.endpoint, to_text(body), work));
    return member(reply, {"data", graphql_name(info_.document_type)});
  }

  CatalogueInfo info_;
  const Arranger& server_;
};

class ArrangerCatalogue final : public Catalogue {
 public:
  ArrangerCatalogue(std::string id, const json::object& entry, const Arranger& server)
      : Catalogue(std::move(id), BackEnd::arranger),
        info_(CatalogueInfo::from_config(this->id(), entry)),
        fields_path_(scalar_text(member(member(entry, "paths"), {"introspection"}))),
        server_(server) {
    info_.endpoint = scalar_text(member(member(entry, "paths"), {"graphql"}));
    if (string_at(entry, "status") == "failed") {
      info_.failure = scalar_text(member(member(entry, "error"), {"message"}));
    }
  }

  Result<CatalogueInfo> info(const Work& /*work*/) override { return info_; }

  Result<std::shared_ptr<const Index>> open(const Work& work) override {
    return index_.get([&] { return introspect(work); });
  }

 private:
  Result<std::shared_ptr<const Index>> introspect(const Work& work) const {
    const json::value reply = TRY(server_.send(fields_path_, "", work));
    const json::object* fields = member(reply, {"fields"}).if_object();
    if (fields == nullptr || fields->size() > kMaxFields) {
      return fail(kBackEndFailed, "Arranger has no fields for {}. Its error: {}", quote(id()),
                  scalar_text(member(reply, {"error", "message"})));
    }
    // Sorted by name, each container comes before its fields, as Schema::add requires.
    std::map<std::string_view, const json::object*> sorted;
    for (const auto& [name, facts] : *fields) sorted.emplace(name, facts.if_object());
    Schema schema;
    for (const auto& [name, facts] : sorted) {
      if (facts == nullptr) continue;
      Field& field =
          schema.add({.name = std::string(name),
                      .type = scalar_text(member(*facts, "type")),
                      .display_name = std::string(string_at(*facts, "displayName").value_or(""))});
      if (const auto unit = string_at(*facts, "unit")) field.unit = *unit;
      if (const bool* flag = member(*facts, "isArray").if_bool()) field.is_array = *flag;
    }
    auto index = std::make_shared<ArrangerIndex>(std::move(schema), info_, server_);
    index->filtered_by_sign_in = member(reply, {"meta", "authFiltered"}) == true;
    return index;
  }

  CatalogueInfo info_;
  std::string fields_path_;
  const Arranger& server_;
  TtlCache<Index> index_;
};

}  // namespace

Arranger::Arranger(const net::Url& url, std::string token, net::Client& client,
                   std::chrono::milliseconds timeout)
    : base_url_(url.redacted()), token_(std::move(token)), client_(client), timeout_(timeout) {
  while (base_url_.ends_with('/')) base_url_.pop_back();
}

Result<std::shared_ptr<const Arranger::CataloguesById>> Arranger::catalogues(const Work& work) {
  return listing_.get([&]() -> Result<std::shared_ptr<const CataloguesById>> {
    const json::value reply = TRY(send("/introspection", "", work));
    const json::object* entries = member(reply, {"catalogs"}).if_object();
    if (entries == nullptr)
      return fail(kBackEndFailed, "{} does not answer as Arranger does.", base_url_);
    auto listing = std::make_shared<CataloguesById>();
    for (const auto& [id, entry] : *entries) {
      if (!entry.is_object()) continue;
      listing->emplace(id, std::make_shared<ArrangerCatalogue>(id, entry.get_object(), *this));
    }
    return listing;
  });
}

Result<json::value> Arranger::send(std::string_view path, std::string body,
                                   const Work& work) const {
  // Appended to the base URL, a path without a leading slash could name another host.
  if (!path.starts_with('/'))
    return fail(kBackEndFailed, "Arranger gave {} as a path.", quote(path));
  const std::size_t size = body.size();
  net::Request request{.method = body.empty() ? "GET" : "POST",
                       .url = base_url_ + std::string(path),
                       .body = std::move(body),
                       .repeatable = true,
                       .reach = net::Reach::own_origin,
                       .timeout = timeout_,
                       .retry = {.retries = 0}};
  if (size > 0) request.headers["Content-Type"] = "application/json";
  if (!token_.empty()) request.credentials["Authorization"] = "Bearer " + token_;
  net::Response response = TRY(client_.fetch(request, work));
  // A gateway's error may quote the request's headers.
  if (!token_.empty() && (response.status != 200 || response.body.contains("\"errors\""))) {
    boost::replace_all(response.body, token_, "[token]");
  }
  if (response.status == 413) {
    return fail(kUnsupportedQuery,
                "Arranger refuses a request of {} bytes; by default it takes 100 kB. Send fewer "
                "values at a time, or ask its operator to raise that limit.",
                size);
  }
  Result<json::value> reply = parse_json(response.body, 2 * kDefaultJsonDepth);
  const auto errors = reply ? as_list(member(*reply, {"errors"})) : std::span<const json::value>();
  if (response.status == 401 || response.status == 403 ||
      std::ranges::any_of(errors, is_sign_in_error)) {
    return fail(kSignInRefused, "{}",
                token_.empty()
                    ? "Arranger asks for a sign-in, and ARRANGER_BEARER_TOKEN is not set."
                    : "Arranger refused the token in ARRANGER_BEARER_TOKEN. It may have expired.");
  }
  if (!errors.empty()) return graphql_error(errors.front());
  if (reply && response.status == 200) return reply;
  return fail(kBackEndFailed, "Arranger answered {} with status {}{}.", path, response.status,
              reply ? "" : ", and not in JSON");
}

}  // namespace labport::catalogue
