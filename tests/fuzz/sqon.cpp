// Any JSON as a SQON, or as clauses: what is built is accepted, and runs.
#include "catalogue/embedded/embedded.h"
#include "catalogue/query.h"
#include "catalogue/sqon/build.h"
#include "catalogue/sqon/describe.h"
#include "fuzz/target.h"

namespace labport::fuzz {
namespace {

const catalogue::Index& donors() {
  static const auto source =
      catalogue::embedded_catalogue("donors", {.path = folder_in("FUZZ_CATALOGUE")});
  static const auto index = source->open({}).value();
  return *index;
}

Result<std::int64_t> count(const json::object& sqon) {
  const catalogue::Query query =
      TRY(check_query({.sqon = TRY(catalogue::parse_sqon(sqon, "sqon", {})),
                       .wants_hits = true,
                       .wants_aggregations = true,
                       .aggregation_fields = {"tags", "visits.vaf"},
                       .bucket_limit = 5},
                      donors().schema()));
  std::ignore = describe(query.search.filter);
  Caveats caveats;
  return TRY(run_query(query, donors(), caveats, {})).total.value_or(0);
}

}  // namespace

void try_input(std::string_view input) {
  const json::value given = parse_json(input).value_or(nullptr);
  if (given.is_object()) std::ignore = count(given.get_object());
  std::vector<json::object> clauses;
  for (const json::value& clause : as_list(member(given, {"clauses"}))) {
    if (clause.is_object()) clauses.push_back(clause.get_object());
  }
  if (clauses.empty()) return;
  catalogue::BuildRequest request{.clauses = clauses};
  if (const json::object* existing = member(given, {"existing"}).if_object())
    request.existing = *existing;
  if (member(given, {"combination"}) == "or") request.combination = catalogue::Op::or_group;
  if (const auto built = build_sqon(request, donors(), {}, {}))
    require(count(built->sqon).has_value(), "a built SQON runs");
}

}  // namespace labport::fuzz
