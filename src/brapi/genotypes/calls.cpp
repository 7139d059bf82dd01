#include "brapi/genotypes/calls.h"

#include "brapi/genotypes/allele_matrix.h"
#include "brapi/query/filter_expansion.h"
#include "brapi/reasons.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kCallsToAPage = 10'000;
// Remembering the ids of 50 million calls would take gigabytes. This is the highest cap of the
// tools that list calls, and a CallMatrix notices any repeat that comes later than that.
constexpr std::size_t kRememberedCalls = 500'000;

Result<FetchedCalls> read_call_rows(const Connection& connection, RowQuery query, bool refuse_more,
                                    const TakeRow& take, const Work& work) {
  CallFormat format;
  std::int64_t stated = 0;
  query.on_first_page = [&](ListPage& page) {
    format = call_format_in(page.reply.result());
    stated = page.total().value_or(0);
  };
  const auto take_unless_refused = [&](const json::object& call) -> Result<void> {
    if (refuse_more && std::cmp_greater(stated, query.max_rows))
      return too_many_calls(static_cast<double>(stated), query.max_rows);
    return take(call);
  };
  FetchedRows found = TRY(find_rows(connection, query, take_unless_refused, work));
  return FetchedCalls{std::move(found), format};
}

}  // namespace

std::unexpected<Error> too_many_calls(std::optional<double> stated, std::size_t max_calls) {
  return fail(kMatrixTooLarge,
              "The server has {} calls for those filters, and LABPORT_BRAPI_MAX_CALLS is {}.",
              stated ? fmt::format("{:.0f}", *stated) : "more", max_calls);
}

Result<FetchedCalls> find_calls(const Connection& connection, const CallQuery& wanted,
                                const CallTakers& take, const Work& work) {
  RowQuery query = query_for("calls", {{"variantSetDbIds", to_json(wanted.variant_sets)},
                                       {"germplasmDbIds", to_json(wanted.germplasm)},
                                       {"callSetDbIds", to_json(wanted.call_sets)},
                                       {"variantDbIds", to_json(wanted.variants)}});
  json::object asked;
  for (const Filter& filter : query.filters) asked[filter.key] = filter.given;
  if (query.filters.empty())
    return fail(kNoFilters, "No filter was given, and a server may hold millions of calls.");
  query.max_rows = wanted.max_calls;
  query.page_size = std::min(kCallsToAPage, wanted.max_calls + 1);
  query.remembered_rows = kRememberedCalls;
  query.cap_advice =
      "Narrow the filters, raise maxCalls and BRAPI_GENOTYPE_CALLS_MAX_PULL, or use "
      "brapi_load_genotypes.";
  Caveats caveats;
  if (!TRY(expand_call_filters(connection, query, caveats, work))) {
    caveats.warn("No call set belongs to those germplasm.");
    return FetchedCalls{{{.caveats = caveats}, asked}};
  }
  query.filters.append_range(query_for("calls", {{"expandHomozygotes", true}}).filters);
  bool begun = false;
  const auto noting_begun = [&](const auto& taker) {
    return [&](const auto& row) {
      begun = true;
      return taker(row);
    };
  };
  const auto read = [&](bool from_matrix) {
    return from_matrix ? read_allele_matrix(connection, query, wanted.refuse_more,
                                            noting_begun(take.variant), work)
                       : read_call_rows(connection, query, wanted.refuse_more,
                                        noting_begun(take.call), work);
  };
  const bool has_matrix = connection.can_list("allelematrix");
  const bool has_calls = connection.can_list("calls") && (wanted.variant_sets.size() == 1 ||
                                                          !connection.dialect().calls_need_one_set);
  const bool from_matrix = has_matrix && (wanted.prefer_matrix || !has_calls);
  Result<FetchedCalls> found = read(from_matrix);
  if (!found && !begun && has_matrix && has_calls && status_of(found.error()) != 0) {
    caveats.warn("The calls came by another route. " + found.error().message);
    found = read(!from_matrix);
  }
  if (!found) return found;
  if (found->capped && wanted.refuse_more) return too_many_calls({}, wanted.max_calls);
  found->applied.erase("expandHomozygotes");
  found->caveats.append(caveats);
  return found;
}

}  // namespace labport::brapi
