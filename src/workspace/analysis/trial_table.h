// The columns of a trial's query: those that the call names, and those that must be checked.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "stats/trial_design.h"
#include "workspace/analysis/column_reader.h"
#include "workspace/analysis/trial_analysis.h"

namespace labport::workspace {

using RowNumbers = std::vector<std::uint32_t>;

struct TrialColumn {
  std::string name;  // Empty if there is no such column. Every code is then missing.
  Labels labels;

  [[nodiscard]] bool has(std::uint32_t row) const { return labels.codes[row] != Labels::kMissing; }
  [[nodiscard]] const std::string& text(std::uint32_t row) const {
    return labels.names[labels.codes[row]];
  }
  [[nodiscard]] stats::Codes codes_of(std::span<const std::uint32_t> rows) const;
};

// A column that the call did not name, but whose own name shows that it bears on the fit.
struct WatchedColumn {
  enum class Role : std::uint8_t {
    trait,
    level,
    treatment,
    study,
    site_or_year,
    environment,
    unit,
    time,
    design
  };
  Role role{};
  std::string_view argument;  // The one that could have named it, if any.
  TrialColumn column;
};

struct TrialTable {
  std::string value_name;
  std::vector<double> values;
  TrialColumn genotype;
  TrialColumn genotype_id;  // germplasmDbId, if the genotype is germplasmName.
  TrialColumn environment;
  TrialColumn replicate;
  TrialColumn block;
  TrialColumn row;
  TrialColumn column;
  TrialColumn by;
  std::deque<WatchedColumn> watched;

  [[nodiscard]] const TrialColumn* unit() const;  // Null if no column names the plots.
  [[nodiscard]] stats::TrialLayout layout_of(std::span<const std::uint32_t> rows) const;
};

[[nodiscard]] Result<TrialTable> read_trial_table(AnalysisContext& context, const TrialSpec& spec);

}  // namespace labport::workspace
