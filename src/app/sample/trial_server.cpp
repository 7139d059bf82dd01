#include "app/sample/trial_server.h"

#include <algorithm>
#include <ranges>

#include "app/sample/synthetic_series.h"
#include "app/sample/synthetic_trial.h"
#include "brapi/query/entities.h"
#include "brapi/row_fields.h"
#include "net/url.h"

namespace labport::app::sample {
namespace {

constexpr std::string_view kBase = "/brapi/v2";

json::value envelope(json::value result, json::object pagination = {}) {
  return json::object{{"metadata", json::object{{"pagination", std::move(pagination)}}},
                      {"result", std::move(result)}};
}

json::value page_of(const std::vector<Record>& records, const json::object& query) {
  constexpr std::int64_t kMost = 10'000;
  const auto number = [&](std::string_view key, std::int64_t usual) {
    const auto given = array_at(query, key);
    return std::min(given.empty() ? usual : brapi::count_of(given.front()).value_or(usual), kMost);
  };
  const std::int64_t page = number("page", 0);
  const std::int64_t size = number("pageSize", kMost);
  const auto passes = [&](const Record& record) {
    return std::ranges::all_of(query, [&](const auto& filter) {
      const json::value& shown = member(record.row, filter.key());
      const json::value& held = shown.is_string() ? shown : member(record.links, filter.key());
      return held.is_null() || std::ranges::any_of(as_list(held), [&](const json::value& value) {
               return std::ranges::contains(as_list(filter.value()), value);
             });
    });
  };
  json::array data;
  std::int64_t found = 0;
  for (const Record& record : records | std::views::filter(passes)) {
    if (found >= page * size && std::ssize(data) < size) data.emplace_back(record.row);
    ++found;
  }
  return envelope(json::object{{"data", std::move(data)}},
                  {{"currentPage", page}, {"pageSize", size}, {"totalCount", found}});
}

}  // namespace

TrialServer::TrialServer(http::Listener listener)
    : listener_(std::move(listener)),
      base_url_(fmt::format("http://127.0.0.1:{}{}", listener_.address().port, kBase)),
      thread_([this](const std::stop_token& stop) { listener_.run(*this, stop); }) {}

Result<std::unique_ptr<TrialServer>> TrialServer::start() {
  http::Listener listener = TRY(http::Listener::open({.port = 0}, {.drain = {}}));
  return std::make_unique<TrialServer>(std::move(listener));
}

json::value TrialServer::answer(std::string_view path, std::string_view query) {
  if (tables_.empty()) {
    tables_ = tables_of_variables();
    add_barley_trial(tables_);
    add_rye_series(tables_);
    tables_["calls"] = {};
  }
  if (path == "calls" && tables_["calls"].empty()) tables_["calls"] = rye_calls();
  if (path == "serverinfo") {
    json::array calls;
    for (const std::string& entity : tables_ | std::views::keys) {
      calls.emplace_back(json::object{
          {"service", entity}, {"methods", json::array{"GET"}}, {"versions", json::array{"2.1"}}});
    }
    return envelope(json::object{{"serverName", "labport's synthetic sample data"},
                                 {"calls", std::move(calls)}});
  }
  const std::string_view entity = path.substr(0, path.find('/'));
  const auto table = tables_.find(entity);
  if (table == tables_.end()) return nullptr;
  if (entity == path) return page_of(table->second, net::parse_query(query));
  const std::string id = net::percent_decode(path.substr(entity.size() + 1));
  const std::string_view keys = brapi::entity_named(entity).id;
  for (const Record& record : table->second) {
    if (string_at(record.row, keys.substr(0, keys.find(' '))) == id) return envelope(record.row);
  }
  return nullptr;
}

void TrialServer::serve(std::shared_ptr<http::PendingRequest> pending) {
  const http::RequestHead& head = pending->head();
  const bool is_ours = head.method == "GET" && head.path.starts_with(fmt::format("{}/", kBase));
  const json::value body =
      is_ours ? answer(std::string_view(head.path).substr(kBase.size() + 1), head.query) : nullptr;
  pending->respond({.status = body.is_null() ? 404U : 200U,
                    .headers = {{"Content-Type", "application/json"}},
                    .body = to_text(body)});
}

void TrialServer::refuse(std::shared_ptr<http::PendingRequest> pending, const Error& why) {
  pending->respond({.status = 400, .body = why.message});
}

}  // namespace labport::app::sample
