// A synthetic series of rye trials, the same every time, with all that the analyses need.
//
// Eighty lines, R01 to R80, are eight families of ten. Four of the families are inbred. All were
// genotyped, and some of the markers decide their yield and height. Two lines of each family were
// never grown. The others were grown at three sites in a poor year, a good year or both, so their
// plain means mislead. Each field has two replicates of eight incomplete blocks. A few plots were
// lost, and the yield of one is a slip of the pen.
#pragma once

#include <vector>

#include "app/sample/brapi_records.h"

namespace labport::app::sample {

// All of it but the calls, which are many.
void add_rye_series(Tables& tables);

[[nodiscard]] std::vector<Record> rye_calls();

}  // namespace labport::app::sample
