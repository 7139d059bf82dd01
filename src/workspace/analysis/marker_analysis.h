// Marker checks, genomic relationships and GBLUP, as an analysis (run_analysis.h). A second query,
// if there is one, gives the phenotypes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace labport::workspace {

class AnalysisContext;

struct GblupSummary {
  std::int64_t phenotyped = 0;
  std::int64_t phenotypes_dropped = 0;
  double mean = 0;
  double genetic_variance = 0;
  double residual_variance = 0;
  bool converged = false;
};

struct MarkerSummary {
  std::string method;
  std::int64_t rows_used = 0;
  std::int64_t rows_dropped = 0;  // Those without a line, a marker or a dosage, and copies.
  std::int64_t ploidy = 0;
  std::int64_t markers_used = 0;
  std::int64_t monomorphic = 0;
  std::int64_t missing_calls = 0;
  std::optional<GblupSummary> gblup;
};

struct MarkerSpec {
  static constexpr std::string_view kName = "markers";
  static constexpr std::array<std::string_view, 3> kTables{"lines", "markers", "pairs"};
  using Summary = MarkerSummary;

  std::optional<std::string> line;
  std::optional<std::string> marker;
  std::string dosage;
  std::int64_t ploidy = 2;
  double min_maf = 0;
  double max_missing = 1;
  bool has_phenotypes = false;
  std::optional<std::vector<std::string>> lines;
};

[[nodiscard]] Result<MarkerSummary> analyze(AnalysisContext& context, const MarkerSpec& spec);

}  // namespace labport::workspace
