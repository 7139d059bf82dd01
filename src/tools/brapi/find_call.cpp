#include "tools/brapi/find_call.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/row_fields.h"
#include "tools/brapi/result_budget.h"

namespace labport::tools::breeding {
namespace {

struct CountedValues {
  brapi::Distributions distributions;
  std::size_t most_values = brapi::ValueCounter::kMostValues;  // Of one field.
  std::vector<std::string> cut_fields;                         // Those that have more.
};

// The commonest values of each field. With a budget, only as many as fit kDistributionBytes.
CountedValues count_values(const brapi::ValueCounter& counter, bool has_budget) {
  for (CountedValues counted;; counted.most_values /= 2) {
    counted.cut_fields.clear();
    counted.distributions = counter.finish(counted.most_values, counted.cut_fields);
    if (!has_budget || to_text(to_json(counted.distributions)).size() <= kDistributionBytes)
      return counted;
  }
}

std::optional<std::string> refinement_hint(const brapi::Distributions& distributions,
                                           const std::vector<std::string>& cut_fields) {
  std::vector<std::string> varied;
  for (const auto& [field, counts] : distributions) {
    const bool cut = std::ranges::contains(cut_fields, field);
    if (cut || counts.size() > 1)
      varied.push_back(fmt::format("{} ({}{} values)", field, cut ? "over " : "", counts.size()));
  }
  if (varied.empty()) return "Narrow the filters, or query the dataframe.";
  return fmt::format("Query the dataframe, or narrow the filters. The rows differ in {}.",
                     join(varied, ", "));
}

}  // namespace

brapi::RowQuery FindRequest::query(Caveats& caveats) const {
  return {
      .entity = entity->name,
      .filters = read_filters(*entity, filters, extra_filters.value_or(json::object()), caveats)};
}

Result<std::unique_ptr<FindCall>> FindCall::begin(BrapiTools& tools, Call& call,
                                                  const FindRequest& request) {
  brapi::ConnectionPtr server = TRY(connection_for(tools, request.alias, call));
  return std::make_unique<FindCall>(tools, call, std::move(server), request);
}

FindCall::FindCall(BrapiTools& tools, Call& call, brapi::ConnectionPtr server,
                   const FindRequest& request)
    : connection(std::move(server)),
      query(request.query(caveats)),
      work_(call.work()),
      prepare_(request.prepare),
      budget_(brapi_result_budget(tools, call)),
      table_(tools, *connection, call),
      rows_(table_.collector(request.load_limit)),
      value_counter_(request.counted_fields),
      unmatched_(query.filters) {}

Result<void> FindCall::take(const json::object& row) {
  value_counter_.add(row);
  unmatched_.add_row(row);
  if (on_row) on_row(row);
  return rows_.add(row);
}

Result<brapi::FetchedRows> FindCall::fetch() {
  if (prepare_ && !TRY(prepare_(*connection, query, caveats, work_))) return brapi::FetchedRows();
  return find_rows(*connection, query, std::bind_front(&FindCall::take, this), work_);
}

Result<FindResult> FindCall::finish(brapi::FetchedRows found) {
  caveats.append(found.caveats);
  unmatched_.report(caveats);
  const brapi::EntitySpec entity = brapi::entity_named(query.entity);
  const std::string usual_keys =
      entity.name == "observations"
          ? "observationDbId studyDbId germplasmDbId germplasmName observationVariableDbId value"
          : std::string(entity.id);
  CountedValues counted = count_values(value_counter_, budget_.has_value());
  FindResult result{.alias = connection->alias(),
                    .truncated = caveats.incomplete(),
                    .distributions = std::move(counted.distributions),
                    .dataframe = TRY(table_.finish(rows_, usual_keys, caveats)),
                    .totalCount = found.total,
                    .appliedFilters = std::move(found.applied),
                    .unverifiedFilters = unless_empty(std::move(found.unverified)),
                    .caveats = caveats.keys()};
  result.results = std::move(rows_.shown());
  if (result.dataframe) drop_rows_over_budget(result.results, budget_, caveats, *result.dataframe);
  result.returnedCount = std::ssize(result.results);
  result.hasMore = result.truncated || result.returnedCount < found.rows;
  if (result.dataframe) {
    result.dataframe->totalCount = found.total;
    if (found.capped && found.rows > 0) result.dataframe->maxRows = found.rows;
  }
  std::vector<std::string> notices;
  if (found.rows == 0 && !result.truncated)
    notices.emplace_back("No row matches. Check the ids and spellings, or use fewer filters.");
  if (result.returnedCount < found.rows) {
    notices.push_back(fmt::format("{} rows are shown, and the dataframe has {}.",
                                  result.returnedCount, found.rows));
    result.refinementHint = refinement_hint(result.distributions, counted.cut_fields);
  }
  if (result.truncated)
    notices.emplace_back("Rows are missing, also from the distributions: see the warnings.");
  if (!counted.cut_fields.empty())
    notices.push_back(
        fmt::format("Only the {} commonest values of {} are counted here. The {} all.",
                    counted.most_values, join(counted.cut_fields, " and "),
                    result.dataframe ? "dataframe has them" : "results have them"));
  if (!notices.empty()) result.notice = join(notices, " ");
  return result;
}

}  // namespace labport::tools::breeding
