// The table of plots: a row for each unit, variable and time, written as the observations come.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/row_sink.h"
#include "brapi/phenotypes/observations.h"
#include "brapi/phenotypes/scaled_value.h"
#include "brapi/phenotypes/study_lookup.h"
#include "brapi/phenotypes/variable_lookup.h"

namespace labport::brapi {

// Which rows are wanted. Empty means all.
struct PlotSelection {
  std::vector<std::string> variables;  // Ids, names or ontology terms.
  std::string level;
};

struct PlotCounts {
  std::int64_t units = 0;
  std::int64_t observations = 0;
  std::map<std::string, std::string> variables;  // By id, their names in the table.
};

// Takes one study after another, from one thread at a time. It keeps a bit for each unit and
// variable of the current study, and no observation.
//
// A unit has a row of NULLs for each variable that others of its level in its study were scored
// for. The study's plots, or else its first level, also have one for a variable that was asked for
// and not scored at all. With no variable, they have one row each, so that the layout is there.
class PlotTable {
 public:
  // All the references must outlive it.
  PlotTable(const PlotSelection& selection, StudyLookup& studies, VariableLookup& variables,
            RowSink& sink);

  // Writes the study's observations so far, and removes them from it.
  [[nodiscard]] Result<void> write_observations(StudyObservations& study);
  // Writes the last of them, and the rows of what was not scored.
  [[nodiscard]] Result<void> end_study(StudyObservations& study);

  // Fails if rows came but none is of the level, or of any variable, that was asked for.
  [[nodiscard]] Result<PlotCounts> finish(Caveats& caveats);

 private:
  struct TableVariable {
    const VariableRecord* record = nullptr;
    std::string name;  // No other variable has it.
    ValueCounts counts;
    std::set<std::string, std::less<>> levels;  // Of its scores, as are `treatments`.
    std::set<std::string, std::less<>> treatments;
    bool repeated = false;  // Some unit has two scores.
  };

  // A variable of the current study, at the same position as in its list.
  struct VariableInStudy {
    TableVariable* variable = nullptr;  // Null if it is not wanted.
    std::set<std::string, std::less<>> levels;
    std::vector<bool> has_row;  // By unit.
  };

  struct CurrentStudy {
    std::vector<VariableInStudy> variables;
    std::set<std::int64_t> years;  // Of its observations.
    std::vector<bool> has_row;     // By unit.
  };

  [[nodiscard]] bool is_wanted(const ObservationUnit& unit) const;
  // The keys of `asked_` that name this variable, which are then no longer unmatched.
  std::vector<std::string> match_selection(const std::string& id, const std::string& name);
  TableVariable& variable_for(const std::string& id, const std::string& name,
                              const std::string& study);
  [[nodiscard]] VariableInStudy in_study(const ObservedVariable& observed,
                                         const std::string& study);
  [[nodiscard]] std::vector<const TableVariable*> asked_but_unscored(const std::string& study);
  [[nodiscard]] Result<void> write_row(const StudyObservations& study, std::size_t position,
                                       const TableVariable* variable,
                                       const Observation* observation, const ScaledValue& value);
  [[nodiscard]] Result<void> write_unscored(const StudyObservations& study);
  [[nodiscard]] Result<void> check_selection(Caveats& caveats);
  void report_variables(Caveats& caveats) const;

  const std::string level_;
  std::map<std::string, std::string> asked_;  // From each in lower case to its own spelling.
  std::set<std::string> unmatched_;           // The keys of `asked_` that no variable has matched.
  bool searched_all_variables_ = false;
  StudyLookup& studies_;
  VariableLookup& lookup_;
  RowSink& sink_;
  std::map<std::string, TableVariable> variables_;  // The wanted ones, by id.
  std::set<std::string> names_taken_;
  std::set<std::string> names_seen_;  // Of any variable, for a message.
  std::set<std::string> levels_seen_;
  CurrentStudy current_;
  ColumnType row_type_ = ColumnType::integer;
  ColumnType column_type_ = ColumnType::integer;
  PlotCounts counts_;
};

}  // namespace labport::brapi
