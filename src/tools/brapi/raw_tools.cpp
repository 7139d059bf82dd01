#include <ranges>

#include "base/text.h"
#include "brapi/paging/pager.h"
#include "brapi/query/entities.h"
#include "brapi/query/request_plan.h"
#include "brapi/query/unit_observations.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"
#include "tools/brapi/common.h"
#include "tools/brapi/result_budget.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {
namespace {

struct RawGetArgs {
  TextArg alias = alias_arg();
  Arg<std::string> path{"Below the base URL, such as /samples.", {.min = 1}};
  ObjectArg params{"The query. With page or pageSize, one page is fetched."};
  IntegerArg loadLimit = load_limit_arg();
};

struct RawSearchArgs {
  TextArg alias = alias_arg();
  Arg<std::string> noun{"As in /search/{noun}.", {.min = 1}};
  Arg<json::object> body{"Sent as it is."};
  IntegerArg loadLimit = load_limit_arg();
};

struct RawReply {
  json::object metadata;
  json::value result;
  Omittable<std::string> searchResultsDbId;
  Omittable<std::string> suggestion;
  Omittable<workspace::Handle> dataframe;
  bool truncated = false;
  Omittable<std::string> notice;  // Says if only some rows are shown.
  Inline<CaveatKeys> caveats;
};

struct RawGetResult {
  std::string alias;
  std::string url;
  std::string path;
  Inline<RawReply> raw;
};

struct RawSearchResult {
  std::string alias;
  std::string noun;
  std::string kind;
  Inline<RawReply> raw;
};

void copy_page_into(brapi::ListPage& page, RawReply& raw) {
  raw.result = page.reply.result();
  raw.searchResultsDbId = brapi::unless_blank(page.results_id);
  if (const json::object* metadata = member(page.reply.envelope, {"metadata"}).if_object())
    raw.metadata = *metadata;
  if (!member(raw.metadata, "pagination").is_object()) {
    raw.metadata.erase("pagination");
    return;
  }
  for (auto& field : raw.metadata.at("pagination").get_object()) {
    const std::optional<std::int64_t> number = brapi::count_of(field.value());
    if (number && has_word("currentPage pageSize totalCount totalPages", field.key()))
      field.value() = *number;
  }
}

bool names_matrix_page(const brapi::ListRequest& listing) {
  return std::ranges::any_of(listing.parameters, [](const auto& parameter) {
    return parameter.key() == "pagination" || parameter.key().starts_with("dimension");
  });
}

// An allele matrix is not paged through here, so its first page may be only a part of it.
void report_unread_matrix(const json::value& matrix, Caveats& caveats) {
  for (const json::value& paging : as_list(member(matrix, {"pagination"}))) {
    const bool of_variants = to_lower(brapi::text_of(member(paging, {"dimension"}))) == "variants";
    const auto ids = as_list(member(matrix, {of_variants ? "variantDbIds" : "callSetDbIds"}));
    const std::int64_t total = brapi::count_of(member(paging, {"totalCount"})).value_or(0);
    if (total <= std::ssize(ids)) continue;
    caveats.add_missing_rows(fmt::format(
        "This page has {} of a reported {} {}. brapi_export_genotype_matrix reads every page.",
        ids.size(), total, of_variants ? "variants" : "call sets"));
  }
}

// What the dialect knows to be missing from a list of `entity` that was asked for as it is.
Caveats known_gaps(const brapi::Dialect& dialect, std::string_view entity, bool saw_zero) {
  Caveats caveats;
  if (entity == "observations" && dialect.observations_lack_zeros && !saw_zero)
    caveats.add_missing_rows(
        fmt::format("{} brapi_find_observations has them.", brapi::kZerosMissing));
  return caveats;
}

bool is_zero_observation(const json::value& row) {
  return brapi::text_of(member(row, {"value"})) == "0";
}

// One page, as the caller named it.
Result<void> fetch_named_page(const brapi::Connection& connection,
                              const brapi::ListRequest& listing, std::string_view entity,
                              RawReply& raw, const Work& work) {
  brapi::ListPage page = TRY(fetch_page(*connection.endpoint, listing, {}, work));
  copy_page_into(page, raw);
  Caveats caveats =
      known_gaps(connection.dialect(), entity,
                 std::ranges::any_of(as_list(member(raw.result, {"data"})), is_zero_observation));
  if (connection.dialect().gives_one_page(entity))
    caveats.warn(
        "This server's pages and totals of this list cannot be trusted. Leave out page and "
        "pageSize to get every row.");
  if (entity == "allelematrix" && !names_matrix_page(listing))
    report_unread_matrix(raw.result, caveats);
  raw.truncated = caveats.incomplete();
  raw.caveats = caveats.keys();
  return {};
}

Result<RawReply> fetch(BrapiTools& tools, Call& call, const brapi::Connection& connection,
                       const brapi::ListRequest& listing, std::optional<std::int64_t> load_limit) {
  const Work& work = call.work();
  const std::string last = to_lower(listing.path.substr(listing.path.rfind('/') + 1));
  const brapi::EntitySpec entity = brapi::entity_named(last);
  RawReply raw;
  if (entity.described)
    raw.suggestion = fmt::format("brapi_find_{} checks that the server honours each filter.", last);
  const auto names = [&](std::string_view key) { return listing.parameters.contains(key); };
  if (names("page") || names("pageSize") || names("pageToken") || last == "allelematrix") {
    TRY(fetch_named_page(connection, listing, last, raw, work));
    return raw;
  }
  ResultTable table(tools, connection, call);
  brapi::RowCollector rows = table.collector(load_limit);
  const brapi::Limits& limits = connection.limits();
  bool saw_zero = false;
  brapi::PagerResult paged = TRY(
      fetch_all_pages(*connection.endpoint, {&listing, 1},
                      {.id = entity.id,
                       .page_size = page_size_for(connection.dialect(), last, listing.by_search,
                                                  limits.max_rows, limits.page_size),
                       .max_rows = limits.max_rows,
                       .any_shape = true,
                       .only_first_page_sent = connection.dialect().gives_one_page(last),
                       .on_first_page = [&](brapi::ListPage& page) { copy_page_into(page, raw); },
                       .take =
                           [&](json::value& row) {
                             saw_zero = saw_zero || is_zero_observation(row);
                             return rows.add_item(row);
                           }},
                      work));
  if (!member(raw.result, {"data"}).is_array()) return raw;
  paged.caveats.append(known_gaps(connection.dialect(), last, saw_zero));
  raw.dataframe = TRY(table.finish(rows, "item", paged.caveats));
  if (raw.dataframe)
    drop_rows_over_budget(rows.shown(), brapi_result_budget(tools, call), paged.caveats,
                          *raw.dataframe);
  raw.result.at("data") = to_json(rows.shown());
  raw.truncated = paged.caveats.incomplete();
  raw.caveats = paged.caveats.keys();
  if (!raw.dataframe) return raw;
  raw.dataframe->totalCount = paged.total;
  if (paged.capped) raw.dataframe->maxRows = paged.rows;
  if (std::ssize(rows.shown()) < paged.rows) {
    raw.notice = fmt::format("result.data shows {} rows, and the dataframe has {}.",
                             rows.shown().size(), paged.rows);
  }
  return raw;
}

// A query that is written into the path joins the parameters.
Result<brapi::ListRequest> listing_of(const RawGetArgs& args) {
  const std::string_view given = trim(*args.path);
  const std::string_view path = given.substr(0, given.find('?'));
  const auto refused = fail(brapi::kCrossOriginPath, "The path must stay below the base URL.");
  if (path.contains("://") || path.starts_with("//") || given.contains('#')) return refused;
  brapi::ListRequest listing;
  for (const auto segment : std::views::split(path, '/')) {
    const std::string name = net::percent_decode(std::string_view(segment));
    if (name == "." || name.starts_with("..") || name.contains("/..") || name.contains('\\'))
      return refused;
    if (!name.empty()) listing.path += '/' + net::percent_encode(name);
  }
  listing.parameters = net::parse_query(given.substr(std::min(given.size(), path.size() + 1)));
  for (const auto& [key, value] : args.params->value_or(json::object()))
    listing.parameters[key] = value;
  return listing;
}

Result<RawGetResult> raw_get(BrapiTools& tools, const RawGetArgs& args, Call& call) {
  const brapi::ListRequest listing = TRY(listing_of(args));
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  return RawGetResult{
      .alias = connection->alias(),
      .url = connection->endpoint->url_of({.path = listing.path, .query = listing.parameters}),
      .path = listing.path,
      .raw = {TRY(fetch(tools, call, *connection, listing, *args.loadLimit))}};
}

Result<RawSearchResult> raw_search(BrapiTools& tools, const RawSearchArgs& args, Call& call) {
  if (!brapi::is_plain_name(*args.noun))
    return fail(kInvalidArguments, "noun must be letters, digits, _ and -, not {}.",
                quote(*args.noun));
  const brapi::ConnectionPtr connection = TRY(connection_for(tools, *args.alias, call));
  const brapi::ListRequest listing{.path = "/search/" + *args.noun,
                                   .parameters = search_body_for(connection->dialect(), *args.body),
                                   .by_search = true};
  RawReply raw = TRY(fetch(tools, call, *connection, listing, *args.loadLimit));
  return RawSearchResult{.alias = connection->alias(),
                         .noun = *args.noun,
                         .kind = raw.searchResultsDbId ? "async" : "sync",
                         .raw = {std::move(raw)}};
}

// Whether the call asks for one page of a size that it chose.
bool names_page_size(const json::object& arguments) {
  return !member(member(arguments, "params"), {"pageSize"}).is_null() ||
         !member(member(arguments, "body"), {"pageSize"}).is_null();
}

}  // namespace

void add_raw_tools(runtime::Registry& registry, BrapiTools& tools) {
  registry.add(within_budget(
      tools,
      runtime::make_tool(
          read_tool_info("raw_get",
                         "GET a path that no other brapi_ tool covers. Filters are not checked."),
          tools, raw_get),
      names_page_size));
  registry.add(within_budget(
      tools,
      runtime::make_tool(read_tool_info("raw_search",
                                        "POST a search that no brapi_find tool covers, and wait "
                                        "for it. Filters are not checked."),
                         tools, raw_search),
      names_page_size));
}

}  // namespace labport::tools::breeding
