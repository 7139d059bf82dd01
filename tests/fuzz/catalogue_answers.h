#pragma once

#include "base/json.h"
#include "base/json_reflection.h"
#include "catalogue/embedded/embedded.h"
#include "catalogue/query.h"
#include "fuzz/target.h"

namespace labport::fuzz {

// A local catalogue's first documents, and the counts of each field's values, to compare.
inline Result<std::string> catalogue_answers(const fs::path& folder, const cache::Cache& disk) {
  const auto source = catalogue::embedded_catalogue("fuzzed", {.path = folder}, disk);
  const auto index = TRY(source->open({}));
  catalogue::QueryRequest request{
      .sqon = TRY(catalogue::parse_sqon({{"op", "and"}, {"content", json::array()}}, "sqon", {})),
      .wants_hits = true,
      .wants_aggregations = true,
      .first = 3,
      .bucket_limit = 5};
  for (const catalogue::Field& field : index->schema().fields()) {
    // Objects and free text have no counts.
    const catalogue::QueryRequest counts{.sqon = request.sqon,
                                         .wants_aggregations = true,
                                         .aggregation_fields = {field.name},
                                         .bucket_limit = 1};
    if (accepted(check_query(counts, index->schema()))) request.fields.push_back(field.name);
  }
  request.aggregation_fields = request.fields;
  const catalogue::Query query = TRY(check_query(request, index->schema()));
  Caveats caveats;
  const catalogue::QueryResult result = TRY(run_query(query, *index, caveats, {}));
  return to_text(to_json(result)) + join(caveats.warnings(), "\n");
}

}  // namespace labport::fuzz
