// Every matching document as a row. Objects are STRUCTs, and nested fields and arrays LISTs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/row_sink.h"
#include "catalogue/back_end.h"

namespace labport::catalogue {

struct Cohort {
  Search search;
  std::vector<std::string> notes;
};

// `fields` may name containers. If it is empty, all are taken.
[[nodiscard]] Result<Cohort> check_cohort(Sqon sqon, const std::vector<std::string>& fields,
                                          const Schema& schema);

// Fills the last sink that `new_sink` gave, and returns warnings. It starts again if a field turns
// out to hold lists that the schema did not know of.
[[nodiscard]] Result<std::vector<std::string>> write_cohort(
    const Cohort& cohort, const Index& index, const std::function<Result<RowSink*>()>& new_sink,
    const Work& work);

}  // namespace labport::catalogue
