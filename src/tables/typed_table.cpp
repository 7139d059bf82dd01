#include "tables/typed_table.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/parallel.h"
#include "base/reasons.h"
#include "base/text.h"
#include "tables/formula_guard.h"
#include "tables/line_list.h"
#include "tables/summary_words.h"
#include "tables/total_rows.h"

namespace labport::tables {
namespace {

// A total, a mean, a deviation and some notes.
constexpr std::size_t kMostClosingRows = 12;

// A reason to doubt that a row is data, or "".
std::string_view suspicion(RawRow row, std::span<const std::string> names,
                           std::span<const std::string> id_columns) {
  const auto first = std::ranges::find_if_not(row, &std::string_view::empty, &RawCell::text);
  if (is_summary_label(first->text)) return "looks like a summary of other rows";
  if (first->text.starts_with("# ") || (first == row.begin() && first->text.starts_with('#') &&
                                        names.size() > 1 && names.front().starts_with('#'))) {
    return "looks like a comment";
  }
  if (!names.empty() && row.size() >= names.size() &&
      std::ranges::equal(row.first(names.size()), names, {}, &RawCell::text)) {
    return "repeats the header";
  }
  const bool lone =
      names.size() > 2 && !names[2].empty() && is_empty(RawRow(std::next(first), row.end()));
  if (!lone) return "";
  // An id alone is a record of which nothing else is known.
  const bool is_id = first == row.begin() && !first->text.contains(' ') &&
                     std::ranges::contains(id_columns, names.front());
  return is_id ? "" : "has only one cell, as a note would";
}

}  // namespace

// What some consecutive rows hold.
struct TypedTable::Survey {
  std::int64_t rows = 0;
  std::vector<ColumnSurvey> columns;
  std::map<std::string_view, std::int64_t> first_suspects;  // The row, for each suspicion.
  LineList padded;
  LineList misaligned;
  std::int64_t guarded_cells = 0;

  void append(const Survey& later) {
    columns.resize(std::max(columns.size(), later.columns.size()));
    for (std::size_t i = 0; i < later.columns.size(); ++i)
      columns[i].append(later.columns[i], rows);
    for (const auto& [why, row] : later.first_suspects) first_suspects.emplace(why, rows + row);
    padded.append(later.padded);
    misaligned.append(later.misaligned);
    guarded_cells += later.guarded_cells;
    rows += later.rows;
  }

  void report_rows(Caveats& caveats) const {
    if (!misaligned.empty()) {
      caveats.add_missing_rows(fmt::format(
          "Rows with too few or too many cells were left out, as values could land in the wrong "
          "columns: {}. Mend them, or pass `keep_ragged_rows` to fill them from the left.",
          misaligned.shown()));
    }
    if (!padded.empty()) {
      caveats.warn(
          fmt::format("Rows with too few cells were filled from the left, and end in NULLs: {}.",
                      padded.shown()));
    }
    for (const auto& [why, row] : first_suspects) {
      caveats.warn(fmt::format("Row {} {}. It was loaded like the rest.", row, why));
    }
    if (rows == 0) caveats.warn("The table has no rows.");
  }

  void report_guards(const Options& options, Caveats& caveats) const {
    if (guarded_cells == 0) return;
    if (!options.strip_apostrophes.has_value()) {
      caveats.warn(fmt::format(
          "{} cell(s) such as '=A1 or '-ve keep their leading apostrophe. If it was added only so "
          "that a spreadsheet runs no formula, pass `strip_apostrophes` as true.",
          guarded_cells));
    } else if (*options.strip_apostrophes) {
      caveats.note(fmt::format(
          "{} cell(s) such as '=A1 lost the apostrophe that marks them as text for a spreadsheet.",
          guarded_cells));
    }
  }
};

TypedTable::TypedTable(Grid grid, TableHead head, const Options& options)
    : grid_(std::move(grid)),
      parts_(parts_of(grid_)),
      head_(std::move(head)),
      options_(options),
      missing_(options) {
  if (grid_.separator != '\0') ragged_ = RaggedRowCheck(head_, options);
}

bool TypedTable::is_guarded(std::string_view text) const {
  return grid_.is_delimited && has_formula_guard(text);
}

std::size_t TypedTable::share_count() const { return std::min(parts_.size(), worker_threads()); }

template <class Visit>
Result<void> TypedTable::scan_raw(std::size_t share, const Visit& visit) const {
  const auto start_of = [&](std::size_t index) { return parts_.size() * index / share_count(); };
  for (std::size_t part = start_of(share); part < start_of(share + 1); ++part) {
    TRY(parts_[part]([&](RawRow row, std::int64_t line) -> Result<void> {
      // A record of nulls is still a record.
      if (line < head_.first_data_line || line >= end_line_ || (!grid_.keys && is_empty(row))) {
        return {};
      }
      return visit(row, line);
    }));
  }
  return {};
}

void TypedTable::add_row(Survey& survey, RawRow row, std::int64_t line) const {
  const RowFit fit = ragged_.fit_of(row);
  if (fit == RowFit::padded) survey.padded.add(line);
  if (fit == RowFit::misaligned) {
    survey.misaligned.add(line);
    return;
  }
  if (survey.columns.size() < row.size()) survey.columns.resize(row.size());
  ++survey.rows;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].text.empty()) continue;
    const MissingMark mark = missing_.mark_of(row[i]);
    survey.columns[i].add(row[i], mark, survey.rows, options_);
    if (mark == MissingMark::none && is_guarded(row[i].text)) ++survey.guarded_cells;
  }
  const std::string_view why = grid_.keys ? "" : suspicion(row, head_.names, options_.id_columns);
  if (!why.empty()) survey.first_suspects.emplace(why, survey.rows);
}

// Adds the last rows to `survey`, up to any that are totals, and moves `end_line_` past them.
void TypedTable::survey_closing_rows(std::span<const SampledRow> closing, Survey& survey,
                                     Caveats& caveats) {
  std::vector<SampledRow> above = std::exchange(head_.first_data_rows, {});
  std::erase_if(above, [&](const SampledRow& row) { return row.line >= end_line_; });
  for (; !closing.empty(); closing = closing.subspan(1)) {
    const SampledRow& row = closing.front();
    const ClosingRows verdict = options_.keep_totals
                                    ? ClosingRows::data
                                    : judge_closing_rows(closing, above, survey.columns);
    if (verdict == ClosingRows::totals) {
      caveats.warn(fmt::format(
          "The closing row {} holds the total or mean of the rows above, and was left out{}. Pass "
          "`keep_totals` if it is data.",
          row.shown(),
          closing.size() > 1 ? fmt::format(" with the {} below it", closing.size() - 1) : ""));
      return;
    }
    if (verdict == ClosingRows::unclear) {
      caveats.warn(fmt::format(
          "The row {} equals the sum or mean of the rows above, but that may be chance, so it was "
          "loaded. If it is a total, filter it out; if not, pass `keep_totals`.",
          row.shown()));
    }
    add_row(survey, row.cells(), row.line);
    above.push_back(row);
    end_line_ = row.line + 1;
  }
}

Result<TypedTable::Survey> TypedTable::survey_rows(Caveats& caveats) {
  // The last rows wait until the sums of the others are known.
  std::vector<SampledRow> closing;
  if (!grid_.keys) closing = TRY(last_rows(grid_, kMostClosingRows));
  std::erase_if(closing, [&](const SampledRow& row) { return row.line < head_.first_data_line; });
  if (!closing.empty()) end_line_ = closing.front().line;
  if (grid_.lacks_last_line_end && !closing.empty() &&
      ragged_.is_short(closing.back().texts.size())) {
    caveats.add_missing_rows(fmt::format(
        "The file seems cut off: its last row, line {} ({}), is short and has no line end. It was "
        "left out. If it is whole, end it with a line break.",
        closing.back().line, closing.back().shown()));
    closing.pop_back();
  }

  std::vector<Survey> shares(share_count());
  TRY(parallel_for(shares.size(), shares.size(), [&](std::size_t share) {
    Survey own;  // Not in `shares`, whose neighbours would share its cache line.
    Result<void> scanned = scan_raw(share, [&](RawRow row, std::int64_t line) -> Result<void> {
      add_row(own, row, line);
      return {};
    });
    shares[share] = std::move(own);
    return scanned;
  }));
  Survey survey{.columns = std::vector<ColumnSurvey>(head_.names.size())};
  for (const Survey& share : shares) survey.append(share);
  survey_closing_rows(closing, survey, caveats);
  survey.report_rows(caveats);
  survey.report_guards(options_, caveats);
  return survey;
}

Result<void> TypedTable::compare_spellings(std::span<ColumnSurvey> surveys) const {
  if (std::ranges::none_of(surveys, &ColumnSurvey::may_hold_dotted_ids)) return {};
  for (std::size_t share = 0; share < share_count(); ++share) {
    TRY(scan_raw(share, [&](RawRow row, std::int64_t /*line*/) -> Result<void> {
      if (ragged_.fit_of(row) == RowFit::misaligned) return {};
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (surveys[i].may_hold_dotted_ids()) surveys[i].compare_spelling(row[i].text);
      }
      return {};
    }));
  }
  return {};
}

void TypedTable::choose_columns(std::span<const ColumnSurvey> surveys, Caveats& caveats) {
  FileConventions conventions{.separator = grid_.separator};
  for (const ColumnSurvey& column : surveys) column.add_to(conventions);
  const std::set<std::string_view> as_written(options_.text_columns.begin(),
                                              options_.text_columns.end());
  const std::set<std::string_view> ids(options_.id_columns.begin(), options_.id_columns.end());
  for (std::size_t i = 0; i < surveys.size(); ++i) {
    std::string name = i < head_.names.size() ? head_.names[i] : "";
    if (options_.strip_apostrophes == true && is_guarded(name)) name.erase(0, 1);
    if (name.empty() && surveys[i].empty()) continue;
    if (name.empty()) {
      name = fmt::format("column_{}", i + 1);
      if (!head_.names.empty()) {
        caveats.add({.kind = "no_header",
                     .text = fmt::format("Column {} has no header, and is called {}. Check that "
                                         "the others line up with theirs. "
                                         "If a title was taken for the header, pass `skip_rows`.",
                                         i + 1, name)});
      }
    }
    CellFormat format{.null_from = MissingMark::listed};
    if (!as_written.contains(name)) {
      format = ids.contains(name) ? surveys[i].as_text(name, caveats)
                                  : surveys[i].decide(name, conventions, options_, caveats);
    }
    columns_.push_back({.name = std::move(name), .type = format.type});
    sources_.push_back({.position = i, .format = format});
  }
  const auto has_dates = [](const ColumnSurvey& column) { return column.fits_date_format(); };
  if (options_.date_format && std::ranges::none_of(surveys, has_dates)) {
    caveats.warn("`date_format` fits no whole column, and was not used.");
  }
}

Result<TypedTable> TypedTable::of(Grid grid, const Options& options, Caveats& caveats) {
  TableHead head = TRY(find_header(grid, options, caveats));
  TypedTable table(std::move(grid), std::move(head), options);
  Survey survey = TRY(table.survey_rows(caveats));
  TRY(table.compare_spellings(survey.columns));
  table.choose_columns(survey.columns, caveats);
  std::vector<std::string> names(table.columns_.size());
  std::ranges::transform(table.columns_, names.begin(), &Column::name);
  for (const std::string& name : options.text_columns) {
    if (!options.text_columns_exist || std::ranges::contains(names, name)) continue;
    return fail(kInvalidArguments, "`text_columns` names {}, but the header does not.{}",
                quote(name), did_you_mean(name, names));
  }
  return table;
}

Result<void> TypedTable::scan(std::size_t share,
                              const std::function<Result<void>(PlainRow)>& visit) const {
  std::vector<std::string_view> cells(sources_.size());
  std::vector<std::string> buffers(sources_.size());
  return scan_raw(share, [&](RawRow row, std::int64_t /*line*/) -> Result<void> {
    if (ragged_.fit_of(row) == RowFit::misaligned) return {};
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const auto& [position, format] = sources_[i];
      const bool is_null = position >= row.size() || row[position].text.empty() ||
                           missing_.mark_of(row[position]) >= format.null_from;
      cells[i] = is_null ? "" : format.plain(row[position], options_, buffers[i]);
      if (options_.strip_apostrophes == true && is_guarded(cells[i])) cells[i].remove_prefix(1);
    }
    return visit(cells);
  });
}

}  // namespace labport::tables
