// Notices a patient who is in the data twice, through a join or through cohorts that overlap.
// The tests of survival and of groups take every row for another subject.
#pragma once

#include <string>

#include "workspace/analysis/column_reader.h"

namespace labport::workspace {

// Whether a column of this name, such as PATIENT_ID or "Case ID", tells subjects apart.
[[nodiscard]] bool names_subject_id(std::string_view column);

// It must not move between bind() and the reader's read().
class RepeatedSubjectCheck {
 public:
  // Binds the query's column of subject ids, if it has one other than `group_column`.
  [[nodiscard]] Result<void> bind(ColumnReader& reader, const std::string& group_column);

  // `groups` has a code for each row that the analysis used. Without a column of ids, the only sign
  // of repeats is a query that gives more rows than its tables have subjects.
  void warn(const Labels& groups, Caveats& caveats) const;

 private:
  std::string column_;
  Labels ids_;
  std::size_t source_subjects_ = 0;
};

}  // namespace labport::workspace
