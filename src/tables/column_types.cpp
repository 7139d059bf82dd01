// What a ColumnSurvey concludes from its counts, and the caveats that say so.
#include <algorithm>

#include "base/text.h"
#include "tables/column_survey.h"

namespace labport::tables {
namespace {

constexpr std::size_t kPoint = std::to_underlying(DecimalMark::point);
constexpr std::size_t kComma = std::to_underlying(DecimalMark::comma);

Caveat about_column(const std::string& name, Severity severity, std::string_view kind,
                    std::string text) {
  return {
      .severity = severity, .kind = std::string(kind), .text = std::move(text), .columns = {name}};
}

// Each cause has its own `kind`, so that no merged warning hides the option that settles it.
CellFormat stays_text(const std::string& name, std::string_view kind, std::string_view why,
                      Caveats& caveats) {
  caveats.add(about_column(name, Severity::warning, kind,
                           fmt::format("Column {} stays text: {}", quote(name), why)));
  return {};
}

// The words of a header, in lower case: icd, dx and code for ICD9_dxCode.
std::vector<std::string> words_of_header(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> words;
  char before = ' ';
  for (const char c : name) {
    const auto is_in_word = [&](char one) {
      return is_lower(one) || is_upper(one) || static_cast<unsigned char>(one) >= 0x80;
    };
    if (is_in_word(c)) {
      if (!is_in_word(before) || (is_lower(before) && is_upper(c))) words.emplace_back();
      words.back() += c;
    }
    before = c;
  }
  for (std::string& word : words) word = to_lower(word);
  return words;
}

// Whether the header ends in a word for "code", or names a classification.
bool is_headed_as_code(std::string_view name) {
  constexpr std::array<std::string_view, 9> kCodeWords{"code",   "codes",  "kode", "kod", "codigo",
                                                       "código", "codice", "код",  "Код"};
  constexpr std::array<std::string_view, 6> kClassifications{"icd",    "icdo",  "icdcm",
                                                             "snomed", "loinc", "phecode"};
  // In a longer header they mean something else, as in CIE_L or age_at_diagnosis.
  constexpr std::array<std::string_view, 6> kCodesIfAlone{"cim",  "cie",       "cpt",
                                                          "diag", "diagnosis", "diagnose"};
  constexpr std::array<std::string_view, 6> kMeasures{"days", "months", "years",
                                                      "age",  "score",  "rate"};
  const std::vector<std::string> words = words_of_header(name);
  if (words.empty() || std::ranges::contains(kMeasures, words.back())) return false;
  const std::string& last = words.back();
  if (words.size() == 1 && std::ranges::contains(kCodesIfAlone, last)) return true;
  return std::ranges::contains(kCodeWords, last) ||
         (last.ends_with("code") && !last.ends_with("encode")) ||
         (words.front() != "code" && std::ranges::contains(kCodeWords, words.front())) ||
         std::ranges::any_of(words, [&](const std::string& word) {
           return std::ranges::contains(kClassifications, word);
         });
}

// Chromosomes 1, 2 and X are names, which may be ordered as text.
bool is_headed_as_chromosome(std::string_view name) {
  constexpr std::array<std::string_view, 4> kWords{"chr", "chrom", "chromosome", "chromosom"};
  const std::vector<std::string> words = words_of_header(name);
  return !words.empty() && std::ranges::contains(kWords, words.back());
}

}  // namespace

void ColumnSurvey::add_to(FileConventions& conventions) const {
  const bool point = not_number_[kPoint].none();
  if (point == not_number_[kComma].none()) return;
  (point ? conventions.decimal_point : conventions.decimal_comma) = true;
}

// The decimal mark of a column such as 1,234 and 5,678. Nothing if the rest of the file does not
// settle it.
std::optional<DecimalMark> ColumnSurvey::likely_mark(const FileConventions& conventions) const {
  const bool has_points = ambiguous_numbers_.first.contains('.');
  if (conventions.decimal_point != conventions.decimal_comma) {
    // Among decimal commas, 1.234 is as likely a mistyped decimal as a thousand.
    if (conventions.decimal_comma && has_points) return std::nullopt;
    return conventions.decimal_point ? DecimalMark::point : DecimalMark::comma;
  }
  // Semicolons come from where a point groups thousands. And what pads 1.2 to 1.200 would not
  // write 980 beside it.
  const bool may_group =
      conventions.separator == ';' || (ambiguous_ends_in_zero_ && has_small_integer_);
  return has_points && !may_group ? std::optional(DecimalMark::point) : std::nullopt;
}

std::string ColumnSurvey::loss_as_numbers(const std::string& name, DecimalMark mark) const {
  if (!fractional_.at(std::to_underlying(mark))) {
    if (plus_signed_.none() || !has_dash_) return "";
    return fmt::format(
        "a dash beside {} is a score, not a missing value. If it is one, name it in "
        "`missing`.",
        plus_signed_.first);
  }
  if (is_headed_as_code(name)) return "it is headed as a code. CAST it if it holds numbers.";
  if (!certainly_real_) {
    return fmt::format("{} may be an id. CAST it if it is a number.", id_like_.first);
  }
  if (!dotted_ids_.clash.empty()) {
    return fmt::format("{} may be two ids, but would be one number. CAST it if it holds numbers.",
                       dotted_ids_.clash);
  }
  return beyond_double_ ? "a DOUBLE would round it." : "";
}

std::optional<CellFormat> ColumnSurvey::as_number(const std::string& name,
                                                  const FileConventions& conventions,
                                                  const Options& options, Caveats& caveats) const {
  constexpr std::string_view kKind = "ambiguous_number";
  const bool point = not_number_[kPoint].none();
  const bool comma = not_number_[kComma].none();
  if (!point && !comma) return std::nullopt;
  std::optional mark = point ? DecimalMark::point : DecimalMark::comma;
  if (options.decimal_mark) {
    if (!not_number_.at(std::to_underlying(*options.decimal_mark)).none()) {
      return stays_text(name, kKind, "its numbers have the other `decimal_mark`.", caveats);
    }
    mark = options.decimal_mark;
  } else if (point && comma && !ambiguous_numbers_.none()) {
    mark = likely_mark(conventions);
    const std::string doubt =
        fmt::format("{} reads two ways. Pass `decimal_mark`.", ambiguous_numbers_.first);
    if (!mark) return stays_text(name, kKind, doubt, caveats);
    if (mark == DecimalMark::point && ambiguous_numbers_.first.contains(',')) {
      caveats.add(about_column(
          name, Severity::warning, "decimal_point_assumed",
          fmt::format("Column {} was read with a decimal point, but {}", quote(name), doubt)));
    }
  } else if (!point && conventions.decimal_point) {
    return stays_text(name, kKind, "it has decimal commas where other columns have points.",
                      caveats);
  }
  if (const std::string loss = loss_as_numbers(name, *mark); !loss.empty()) {
    return stays_text(name, "stays_text", loss, caveats);
  }
  if (may_hold_dotted_ids()) {
    caveats.add(about_column(
        name, Severity::warning, "last_zero_lost",
        fmt::format("Column {} was read as numbers, so {} lost its last zero. If it holds ids, "
                    "name it in `text_columns`.",
                    quote(name), quote(dotted_ids_.padded))));
  }
  if (mark == DecimalMark::comma && (!point || !ambiguous_numbers_.none())) {
    caveats.add(about_column(name, Severity::note, "decimal_comma",
                             fmt::format("Column {} has a decimal comma.", quote(name))));
  }
  if (day_counts_ == filled_) {
    caveats.add(about_column(
        name, Severity::warning, "possible_dates",
        fmt::format("Column {} may hold a spreadsheet's dates as numbers. If so, add their days to "
                    "DATE '1899-12-30'.",
                    quote(name))));
  }
  const bool real = fractional_.at(std::to_underlying(*mark));
  return CellFormat{.type = real ? ColumnType::real : ColumnType::integer,
                    .mark = *mark,
                    .already_plain = mark == DecimalMark::point && !beyond_plain_number_};
}

std::optional<CellFormat> ColumnSurvey::as_date_time(const std::string& name,
                                                     Caveats& caveats) const {
  const bool by_format = fits_date_format();
  const bool day_first = not_date_time_[0].none();
  const bool month_first = not_date_time_[1].none();
  if (!by_format && !day_first && !month_first) return std::nullopt;
  if (by_format && !future_years_.none()) {
    return stays_text(
        name, "ambiguous_century",
        fmt::format("the year of {} in row {} would be in the future. Pass `century`: "
                    "1900, 2000, or any first year of the hundred that hold them all.",
                    future_years_.first, future_years_.first_row),
        caveats);
  }
  if (!by_format && day_first && month_first && !ambiguous_dates_.none()) {
    const std::string& date = ambiguous_dates_.first;
    return stays_text(name, "ambiguous_date",
                      fmt::format("the date {0} reads two ways. Pass `date_format`, such as "
                                  "\"%d{1}%m{1}%Y\".",
                                  date, date.at(date.find_first_not_of("\"0123456789"))),
                      caveats);
  }
  if (instants_ > 0 && instants_ < filled_) {
    return stays_text(name, "stays_text", "only some of its times name their offset from UTC.",
                      caveats);
  }
  if (!by_format && day_first != month_first) {
    caveats.add(about_column(name, Severity::note, "date_order",
                             fmt::format("Dates in column {} have the {} first.", quote(name),
                                         day_first ? "day" : "month")));
  }
  const ColumnType local = timestamps_ > 0 ? ColumnType::timestamp : ColumnType::date;
  return CellFormat{.type = instants_ > 0 ? ColumnType::instant : local,
                    .order = day_first ? DateOrder::day_first : DateOrder::month_first,
                    .by_format = by_format};
}

// A text column gets a warning only if many of its cells look like another type.
void ColumnSurvey::warn_if_text_is_surprising(const std::string& name, Caveats& caveats) const {
  const CountedCells& number = *std::ranges::min_element(not_number_, {}, &CountedCells::count);
  const CountedCells& date_time =
      *std::ranges::min_element(not_date_time_, {}, &CountedCells::count);
  const auto is_much = [&](std::int64_t count) { return count * 2 >= filled_; };
  const std::int64_t numbers = filled_ - number.count;
  if (quoted_numbers_ > 0 && is_much(numbers + quoted_numbers_)) {
    stays_text(name, "stays_text", "it has numbers in quotes. TRY_CAST it unless they are ids.",
               caveats);
  } else if (is_much(numbers) && (is_headed_as_code(name) || is_headed_as_chromosome(name))) {
    return;  // Codes such as 250.00 beside V10.3 are not numbers gone wrong.
  } else if (is_much(numbers) &&
             number.first.find_first_not_of("\"0123456789") == std::string::npos) {
    // Ids such as 007 and 120 may be ordered as they are.
    stays_text(name, "stays_text",
               fmt::format("{} in row {} is not a plain number, and may be an id.", number.first,
                           number.first_row),
               caveats);
  } else if (is_much(numbers)) {
    stays_text(name, &number == &not_number_[kComma] ? "comma_numbers_as_text" : "numbers_as_text",
               fmt::format("{} in row {} is not a plain number. TRY_CAST reads the others. If it "
                           "means no value, name it in `missing`.",
                           number.first, number.first_row),
               caveats);
  } else if (is_much(numbers + amounts_.count)) {
    stays_text(name, "amounts_as_text",
               fmt::format("{} in row {} has a unit or a sign. Remove it in SQL, then CAST.",
                           amounts_.first, amounts_.first_row),
               caveats);
  } else if (is_much(resembling_dates_)) {
    stays_text(name, "ambiguous_date",
               fmt::format("{} in row {} is not a date with one clear reading. If all are "
                           "dates, pass `date_format`.",
                           date_time.first, date_time.first_row),
               caveats);
  }
}

MissingMark ColumnSurvey::choose_nulls(const std::string& name, ColumnType type,
                                       Caveats& caveats) const {
  const auto marks = [&](MissingMark mark) { return marks_.at(std::to_underlying(mark)); };
  MissingMark from = type == ColumnType::text ? MissingMark::na : MissingMark::placeholder;
  if (from == MissingMark::na && !letter_codes_.none() && two_capitals_ * 2 > filled_) {
    from = MissingMark::portal;
    if (!marks(MissingMark::na).none()) {
      caveats.add(about_column(
          name, Severity::warning, "na_kept",
          fmt::format("In column {}, \"NA\" was kept as a code, like {}. If it means no value, "
                      "name it in `missing`.",
                      quote(name), letter_codes_.first)));
    }
  }
  CountedCells nulls;
  for (const MissingMark mark : {MissingMark::na, MissingMark::portal, MissingMark::placeholder}) {
    if (mark >= from) nulls.append(marks(mark), 0);
  }
  if (!nulls.none()) {
    caveats.add(about_column(
        name, Severity::warning, "missing_marks",
        fmt::format("Column {} has {} cell(s) such as {}, which are NULL{}.", quote(name),
                    nulls.count, nulls.first,
                    type == ColumnType::text ? " unless it is named in `text_columns`" : "")));
  }
  if (const CountedCells listed = marks(MissingMark::listed); !listed.none()) {
    caveats.add(about_column(
        name, Severity::note, "listed_marks",
        fmt::format("Column {} has {} cell(s) that `missing` names.", quote(name), listed.count)));
  }
  return from;
}

CellFormat ColumnSurvey::decide(const std::string& name, const FileConventions& conventions,
                                const Options& options, Caveats& caveats) const {
  std::optional<CellFormat> reading;
  if (filled_ == 0) {
    reading = {.type = ColumnType::text};
  } else if (nested_ == filled_) {
    reading = {.type = ColumnType::json};
  } else if (booleans_ == filled_) {
    reading = {.type = ColumnType::boolean};
  }
  if (!reading) reading = as_date_time(name, caveats);
  if (!reading) reading = as_number(name, conventions, options, caveats);
  if (!reading) warn_if_text_is_surprising(name, caveats);
  CellFormat format = reading.value_or(CellFormat{});
  format.null_from = choose_nulls(name, format.type, caveats);
  return format;
}

}  // namespace labport::tables
