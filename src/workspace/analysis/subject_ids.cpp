#include "workspace/analysis/subject_ids.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "workspace/sql/text_numbers.h"
#include "workspace/store/dataframe.h"
#include "workspace/worker/cell_text.h"

namespace labport::workspace {
namespace {

// Lower is better evidence of who a row is: one patient may give several samples.
std::optional<std::size_t> subject_id_rank(std::string_view column) {
  constexpr std::array<std::string_view, 12> kSubjects{
      "patient", "case",       "donor",  "subject", "participant", "person",
      "subj",    "individual", "animal", "mouse",   "submitter",   "sample"};
  constexpr std::array<std::string_view, 6> kEndings{"id",   "identifier", "barcode",
                                                     "uuid", "number",     "no"};
  std::string name = to_lower(column);
  std::erase_if(name, [](char c) { return std::string_view(" _-.#").contains(c); });
  for (std::size_t rank = 0; rank < kSubjects.size(); ++rank) {
    const std::string subject(kSubjects.at(rank));
    // Alone, these two words more often name a kind of row.
    if (name == subject && name != "case" && name != "donor") return rank;
    const auto ends_name = [&](std::string_view ending) {
      return name.ends_with(subject + std::string(ending));
    };
    if (std::ranges::any_of(kEndings, ends_name)) return rank;
  }
  return name == "id" ? std::optional(kSubjects.size()) : std::nullopt;
}

std::optional<std::string> best_subject_id(std::span<const SqlColumn> columns,
                                           const std::string& except) {
  std::optional<std::string> best;
  std::size_t best_rank = SIZE_MAX;
  for (const SqlColumn& column : columns) {
    const TypeFamily family = family_of(column.type);
    if (family == TypeFamily::nested || family == TypeFamily::boolean) continue;
    const std::size_t rank = subject_id_rank(column.name).value_or(SIZE_MAX);
    if (rank >= best_rank || to_lower(column.name) == to_lower(except)) continue;
    best_rank = rank;
    best = column.name;
  }
  return best;
}

}  // namespace

bool names_subject_id(std::string_view column) { return subject_id_rank(column).has_value(); }

Result<void> RepeatedSubjectCheck::bind(ColumnReader& reader, const std::string& group_column) {
  const auto id_column = [&](std::span<const SqlColumn> columns) {
    return best_subject_id(columns, group_column);
  };
  column_ = id_column(reader.columns()).value_or("");
  if (!column_.empty()) return reader.bind("sql", column_, ids_, LabelWarnings::none);
  source_subjects_ = TRY(reader.count_source_ids(id_column));
  return {};
}

void RepeatedSubjectCheck::warn(const Labels& groups, Caveats& caveats) const {
  if (column_.empty()) {
    if (source_subjects_ == 0 || groups.codes.size() <= source_subjects_) return;
    caveats.warn(fmt::format(
        "The query gives {} rows from tables that have only {} subjects. A join, or groups that "
        "overlap, may have repeated some, which makes limits and p wrong. Select the subjects' id "
        "column too, to see which.",
        groups.codes.size(), source_subjects_));
    return;
  }
  std::vector<std::pair<std::uint32_t, std::uint32_t>> rows;  // Each one's id and group.
  for (std::size_t row = 0; row < groups.codes.size(); ++row) {
    if (groups.codes[row] == Labels::kMissing || ids_.codes[row] == Labels::kMissing) continue;
    rows.emplace_back(ids_.codes[row], groups.codes[row]);
  }
  std::ranges::sort(rows);
  std::vector<std::string> within_group;
  std::vector<std::string> across_groups;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].first != rows[i - 1].first) continue;
    const std::string& id = ids_.names[rows[i].first];
    auto& repeated = rows[i].second == rows[i - 1].second ? within_group : across_groups;
    if (repeated.empty() || repeated.back() != id) repeated.push_back(id);
  }
  if (!within_group.empty()) {
    caveats.warn(fmt::format(
        "{} values of {} are in more than one row of a group: {}. Each row was counted as another "
        "subject, which makes limits too narrow and p too small. If a join repeated them, keep one "
        "row for each with SELECT DISTINCT, EXISTS or GROUP BY {}.",
        within_group.size(), quote(column_), quote_first_few(within_group), column_sql(column_)));
  }
  if (!across_groups.empty()) {
    caveats.warn(fmt::format(
        "{} values of {} are in more than one group: {}. The tests take the groups to be "
        "independent, so their p does not hold for groups that overlap or are paired. Put each "
        "subject in one group, or give the overlap a group of its own.",
        across_groups.size(), quote(column_), quote_first_few(across_groups)));
  }
}

}  // namespace labport::workspace
