#include "workspace/analysis/column_reader.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>
#include <numeric>
#include <ranges>

#include "base/key_hash.h"
#include "base/missing_marks.h"
#include "base/text.h"
#include "db/names.h"
#include "stats/reasons.h"
#include "workspace/analysis/request.h"
#include "workspace/worker/cell_text.h"
#include "workspace/worker/engine.h"

namespace labport::workspace {

// One column of a query's result, a chunk at a time.
struct ChunkedColumn {
  std::size_t position = 0;
  bool is_text = false;  // Which of the two below read() fills.
  std::vector<std::string_view> texts;
  std::vector<double> numbers;

  void read(const db::Rows& rows) {
    is_text ? rows.read_column(position, texts) : rows.read_column(position, numbers);
  }
};

// Takes the cells of one column as numbers.
template <class Number>
class NumberCollector {
 public:
  NumberCollector(std::string name, ChunkedColumn column, std::vector<Number>& into)
      : name_(std::move(name)), column_(std::move(column)), into_(&into) {}

  Result<void> add_chunk(const db::Rows& rows) {
    column_.read(rows);
    if (column_.is_text) TRY(parse_texts());
    for (double& value : column_.numbers) {
      if (std::abs(value) > std::numeric_limits<Number>::max()) {
        ++infinities_;
        value = std::numeric_limits<double>::quiet_NaN();
      }
    }
    into_->append_range(column_.numbers | std::views::transform([](double value) {
                          return static_cast<Number>(value);
                        }));
    return {};
  }

  [[nodiscard]] std::size_t bytes() const { return into_->size() * sizeof(Number); }

  void finish(Caveats& caveats) const {
    if (infinities_ == 0) return;
    caveats.add({.kind = "infinite_values",
                 .text = fmt::format("{} infinite values of {} were taken as missing.", infinities_,
                                     quote(name_))});
  }

 private:
  Result<void> parse_texts() {
    column_.numbers.clear();
    for (const std::string_view cell : column_.texts) {
      const std::string_view text = trim(cell);
      const std::optional<double> parsed = parse_finite(text);
      if (!parsed && !text.empty() && !is_missing_mark(text) && !is_portal_mark(text)) {
        return fail(
            stats::kCannotAnalyze,
            "The column {0} must hold numbers, but has text such as {1}. In the query, give "
            "such cells a value with CASE, or make them missing with TRY_CAST({2} AS DOUBLE).",
            quote(name_), quote(cell), column_sql(name_));
      }
      column_.numbers.push_back(parsed.value_or(std::numeric_limits<double>::quiet_NaN()));
    }
    return {};
  }

  std::string name_;
  ChunkedColumn column_;
  std::vector<Number>* into_;
  std::size_t infinities_ = 0;
};

namespace {

// Sodium and a given name are spelt like marks.
bool is_mark_among_labels(std::string_view text) {
  return (is_missing_mark(text) && text != "Na" && text != "Nan") || text == "#N/A" ||
         is_portal_mark(text);
}

void warn_of_lookalikes(const std::string& column, std::span<const std::string> names,
                        Caveats& caveats) {
  const auto pair = find_lookalikes(names);
  if (!pair) return;
  caveats.add({.kind = "similar_labels",
               .text = fmt::format("{} has values that differ only in case or spaces, such as {} "
                                   "and {}. They were kept apart; if they are one, use "
                                   "lower(trim({})) in the query.",
                                   quote(column), quote(pair->first), quote(pair->second),
                                   column_sql(column))});
}

}  // namespace

// Takes the cells of one column as labels.
class LabelCollector {
 public:
  LabelCollector(std::string name, ChunkedColumn column, Labels& into, LabelWarnings warnings)
      : name_(std::move(name)), column_(std::move(column)), into_(&into), warnings_(warnings) {}

  void add_chunk(const db::Rows& rows) {
    column_.read(rows);
    for (const std::string_view text : column_.texts) into_->codes.push_back(code_of(text));
    for (const double number : column_.numbers) {
      // Adding 0 makes -0 the same label as 0.
      into_->codes.push_back(std::isnan(number) ? Labels::kMissing
                                                : code_of(fmt::to_string(number + 0.0)));
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    return (into_->codes.size() * sizeof(std::uint32_t)) + name_bytes_;
  }

  void finish(Caveats& caveats) {
    codes_ = {};
    std::vector<std::string> names = std::exchange(into_->names, {});
    std::vector<std::uint32_t> order(names.size());
    std::ranges::iota(order, 0U);
    std::ranges::sort(order, {}, [&](std::uint32_t code) -> auto& { return names[code]; });
    std::vector<std::uint32_t> sorted_codes(names.size(), Labels::kMissing);
    std::vector<std::string> marks;
    for (const std::uint32_t code : order) {
      const std::string_view text = trim(names[code]);
      if (is_mark_among_labels(text)) {
        marks.push_back(std::move(names[code]));
      } else if (!text.empty()) {
        sorted_codes[code] = static_cast<std::uint32_t>(into_->names.size());
        into_->names.push_back(std::move(names[code]));
      }
    }
    for (std::uint32_t& code : into_->codes) {
      if (code != Labels::kMissing) code = sorted_codes[code];
    }
    if (warnings_ == LabelWarnings::none) return;
    warn_of_lookalikes(name_, into_->names, caveats);
    if (marks.empty()) return;
    caveats.add({.kind = "missing_marks",
                 .text = fmt::format("In {}, {} was taken as missing. If it is a real value, "
                                     "rename it in the query.",
                                     quote(name_), quote_first_few(marks))});
  }

 private:
  std::uint32_t code_of(std::string_view text) {
    constexpr std::size_t kBytesPerName = 100;  // In the list and the map, beside its text.
    std::vector<std::string>& names = into_->names;
    // Long tables mostly repeat a label, or go through the labels in one order again and again.
    for (const std::uint32_t step : {last_step_, 1 - last_step_}) {
      if (last_ + step >= names.size() || names[last_ + step] != text) continue;
      last_step_ = step;
      return last_ += step;
    }
    if (const auto found = codes_.find(text); found != codes_.end()) return last_ = found->second;
    last_ = static_cast<std::uint32_t>(names.size());
    codes_.emplace(names.emplace_back(text), last_);
    name_bytes_ += kBytesPerName + (2 * text.size());
    return last_;
  }

  std::string name_;
  ChunkedColumn column_;
  Labels* into_;
  LabelWarnings warnings_;
  boost::unordered_flat_map<std::string, std::uint32_t, KeyHash, std::equal_to<>> codes_;
  std::uint32_t last_ = 0;
  std::uint32_t last_step_ = 0;  // 0 or 1.
  std::size_t name_bytes_ = 0;
};

std::optional<std::pair<std::string, std::string>> find_lookalikes(
    std::span<const std::string> names) {
  boost::unordered_flat_map<std::string, const std::string*> seen(names.size());
  for (const std::string& name : names) {
    const auto [entry, is_new] = seen.try_emplace(to_lower(trim(name)), &name);
    if (!is_new) return std::pair(*entry->second, name);
  }
  return std::nullopt;
}

bool holds_text(const SqlColumn& column) {
  return column.type == "VARCHAR" || column.type.starts_with("ENUM(");
}

std::optional<std::uint32_t> Labels::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(names, name, std::less<>());
  if (found == names.end() || *found != name) return std::nullopt;
  return static_cast<std::uint32_t>(found - names.begin());
}

void Labels::drop_unused_names() {
  std::vector<std::uint32_t> new_codes(names.size(), kMissing);
  for (const std::uint32_t code : codes) {
    if (code != kMissing) new_codes[code] = 0;
  }
  std::vector<std::string> old_names = std::exchange(names, {});
  for (std::size_t code = 0; code < old_names.size(); ++code) {
    if (new_codes[code] == kMissing) continue;
    new_codes[code] = static_cast<std::uint32_t>(names.size());
    names.push_back(std::move(old_names[code]));
  }
  for (std::uint32_t& code : codes) {
    if (code != kMissing) code = new_codes[code];
  }
}

struct ColumnReader::State {
  AnalysisContext& context;
  const AnalysisQuery& query;
  std::vector<SqlColumn>& columns_read;
  BoundQuery plan;
  std::map<std::string, std::size_t> indexes;  // Of plan.columns, by name in lower case.
  std::vector<std::string> selected;           // The SQL of each bound column.
  std::vector<NumberCollector<double>> doubles;
  std::vector<NumberCollector<float>> floats;
  std::vector<LabelCollector> labels;

  ChunkedColumn select(const SqlColumn& column, std::string_view cast) {
    selected.push_back(fmt::format("c{}{}", indexes.at(to_lower(column.name)), cast));
    columns_read.push_back(column);
    return {.position = selected.size() - 1, .is_text = cast == "::VARCHAR"};
  }

  [[nodiscard]] const TextNumbers* text_numbers_in(const std::string& name) const {
    for (const auto& [traced, values] : query.text_numbers) {
      if (values && to_lower(traced) == to_lower(name)) return &*values;
    }
    return nullptr;
  }

  Result<ChunkedColumn> select_numbers(const SqlColumn& column) {
    // Read with a decimal point, 1.234 would pass for a number a thousand times too small.
    if (const TextNumbers* text = text_numbers_in(column.name);
        text != nullptr && text->decimal_comma) {
      return misused_text_numbers("analyses", column_sql(column.name), *text);
    }
    if (holds_text(column)) return select(column, "::VARCHAR");
    const TypeFamily family = family_of(column.type);
    if (is_numeric(family) || family == TypeFamily::boolean) return select(column, "::DOUBLE");
    return fail(stats::kCannotAnalyze,
                "The column {} must hold numbers, but is {}. Convert it in the query; for the "
                "days between two dates, use date_diff('day', first, last).",
                quote(column.name), shorten(column.type, 100));
  }

  template <class Function>
  void for_each_collector(Function function) {
    std::ranges::for_each(doubles, function);
    std::ranges::for_each(floats, function);
    std::ranges::for_each(labels, function);
  }

  double bytes() {
    std::size_t sum = 0;
    for_each_collector([&](const auto& collector) { sum += collector.bytes(); });
    return static_cast<double>(sum);
  }

  Result<std::size_t> collect(db::Rows rows) {
    std::size_t count = 0;
    while (const std::size_t added = TRY(rows.next_chunk())) {
      for (NumberCollector<double>& collector : doubles) TRY(collector.add_chunk(rows));
      for (NumberCollector<float>& collector : floats) TRY(collector.add_chunk(rows));
      for (LabelCollector& collector : labels) collector.add_chunk(rows);
      count += added;
      TRY(context.require_memory(bytes(), fmt::format("The query's first {} rows", count)));
      context.work().report({.stage = kReadingStage, .done = count});
    }
    return count;
  }
};

ColumnReader::ColumnReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
ColumnReader::ColumnReader(ColumnReader&&) noexcept = default;
ColumnReader::~ColumnReader() = default;

Result<ColumnReader> ColumnReader::open(AnalysisContext& context, std::size_t query) {
  context.work().report({.stage = kReadingStage});
  const AnalysisQuery& given = context.request_.queries.at(query);
  BoundQuery plan = TRY(context.engine_.plan(given.query));
  auto state = std::make_unique<State>(State{.context = context,
                                             .query = given,
                                             .columns_read = context.reply_.columns_read.at(query),
                                             .plan = std::move(plan)});
  for (const SqlColumn& column : state->plan.columns) {
    state->indexes.emplace(to_lower(column.name), state->indexes.size());
  }
  return ColumnReader(std::move(state));
}

const std::vector<SqlColumn>& ColumnReader::columns() const { return state_->plan.columns; }

bool ColumnReader::has_column(const std::string& name) const {
  return state_->indexes.contains(to_lower(name));
}

Result<SqlColumn> ColumnReader::column(std::string_view argument, const std::string& name) const {
  constexpr std::size_t kMostBytesListed = 1000;
  if (has_column(name)) return columns()[state_->indexes.at(to_lower(name))];
  // A catalogue's field `clinical.stage` is, in SQL, a part of the column `clinical`.
  const auto outer = state_->indexes.find(to_lower(name.substr(0, name.find('.'))));
  if (outer != state_->indexes.end()) {
    const SqlColumn& whole = columns()[outer->second];
    if (whole.type.starts_with("STRUCT") && whole.type.ends_with(')')) {
      return fail(stats::kCannotAnalyze,
                  "`{}` takes a column, and {} would be a part of the column {}. Give the parts "
                  "columns of their own: SELECT *, {}.* FROM …, and name one of those.",
                  argument, quote(name), quote(whole.name), db::sql_name(whole.name));
    }
  }
  const std::vector<std::string> names = names_of(columns());
  return fail(stats::kCannotAnalyze, "The query has no column {} for `{}`.{} It has: {}.",
              quote(name), argument, did_you_mean(name, names),
              shorten(join(names, ", "), kMostBytesListed));
}

bool ColumnReader::has_decimal_commas(const std::string& name) const {
  const TextNumbers* text = state_->text_numbers_in(name);
  return text != nullptr && text->decimal_comma;
}

Result<std::size_t> ColumnReader::count_source_ids(const IdColumnChoice& id_column) const {
  std::vector<std::string> selects;
  for (const TableFile& table : state_->query.query.tables) {
    selects.push_back(fmt::format("SELECT {}::VARCHAR AS id FROM {}",
                                  id_column(table.columns).transform(db::sql_name).value_or("NULL"),
                                  db::sql_name(table.name)));
  }
  if (selects.empty()) return 0;
  db::Rows counted = TRY(state_->context.engine_.database().query(fmt::format(
      "SELECT count(DISTINCT id) + count(*) - count(id) FROM ({})", join(selects, " UNION ALL "))));
  TRY(counted.next());
  return static_cast<std::size_t>(std::get<std::int64_t>(counted.row().front()));
}

Result<void> ColumnReader::bind(std::string_view argument, const std::string& name,
                                std::vector<double>& into) {
  const SqlColumn found = TRY(column(argument, name));
  state_->doubles.emplace_back(found.name, TRY(state_->select_numbers(found)), into);
  return {};
}

Result<void> ColumnReader::bind(std::string_view argument, const std::string& name,
                                std::vector<float>& into) {
  const SqlColumn found = TRY(column(argument, name));
  state_->floats.emplace_back(found.name, TRY(state_->select_numbers(found)), into);
  return {};
}

Result<void> ColumnReader::bind(std::string_view argument, const std::string& name, Labels& into,
                                LabelWarnings warnings) {
  const SqlColumn found = TRY(column(argument, name));
  const TypeFamily family = family_of(found.type);
  if (family == TypeFamily::nested) {
    return fail(stats::kCannotAnalyze,
                "The column {} holds lists or structures, but `{}` needs one value in each row.",
                quote(found.name), argument);
  }
  // Ids are often whole numbers in one column and, for the sake of a gap, 7.0 in another.
  const bool has_fraction = family == TypeFamily::real ||
                            (found.type.starts_with("DECIMAL") && !found.type.ends_with(",0)"));
  const std::string_view as_number = found.type == "DOUBLE" ? "" : "::VARCHAR::DOUBLE";
  state_->labels.emplace_back(
      found.name, state_->select(found, has_fraction ? as_number : "::VARCHAR"), into, warnings);
  return {};
}

Result<std::size_t> ColumnReader::read() {
  State& state = *state_;
  AnalysisContext& context = state.context;
  const std::size_t count = TRY(
      context.engine_.database()
          .query(fmt::format("SELECT {} FROM {}", join(state.selected, ", "), state.plan.source))
          .and_then([&](db::Rows rows) { return state.collect(std::move(rows)); })
          .transform_error([&](Error error) {
            return context.engine_.cause_of(std::move(error), state.query.query);
          }));
  context.work().report({.stage = "computing"});
  context.bytes_read_ += state.bytes();
  state.for_each_collector([&](auto& collector) { collector.finish(context.caveats()); });
  return count;
}

}  // namespace labport::workspace
