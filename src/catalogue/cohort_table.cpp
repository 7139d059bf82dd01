#include "catalogue/cohort_table.h"

#include <ranges>
#include <set>

#include "base/dates.h"
#include "base/text.h"
#include "catalogue/nearest_values.h"
#include "catalogue/problem_list.h"
#include "catalogue/valueless_matches.h"
#include "db/names.h"
#include "tables/numbers_as_text.h"

namespace labport::catalogue {
namespace {

ColumnType column_type(const Field& field) {
  if (field.kind == FieldKind::boolean) return ColumnType::boolean;
  if (field.kind == FieldKind::integer) return ColumnType::integer;
  if (field.kind == FieldKind::real) return ColumnType::real;
  return field.kind == FieldKind::date ? ColumnType::timestamp : ColumnType::text;
}

// A mapping's `format` may allow any spelling, and labport reads only ISO 8601 and epoch times.
bool is_readable_date(const Field& field, const json::value& value) {
  const std::optional<std::string_view> format = string_at(field.options, "format");
  if (!format) return true;
  const std::string text = scalar_text(value);
  return text.empty() || parse_iso_date(text) || (format->contains("epoch") && parse_finite(text));
}

// Field names that differ only in case must be told apart, because SQL ignores case.
std::vector<std::string> member_names(const Selection& selection) {
  std::vector<std::string> keys;
  for (const SelectedField& chosen : selection)
    keys.push_back(with_plain_dots(chosen.field->key()));
  return db::distinct_names(keys);
}

class TableWriter {
 public:
  explicit TableWriter(const Selection& selection) : selection_(selection) { prepare(selection); }

  [[nodiscard]] std::vector<Column> columns() const {
    std::vector<Column> all;
    for (const SelectedField& chosen : selection_) {
      const Field& field = *chosen.field;
      const bool plain = !field.is_container() && !lists_.contains(&field);
      all.push_back({.name = field.name,
                     .type = plain ? type_of(field) : ColumnType::text,
                     .nested_type = plain ? "" : sql_type(chosen)});
    }
    return all;
  }

  Result<void> add(const json::object& document, RowSink& sink) {
    json::array values(selection_.size());
    std::vector<Cell> cells(selection_.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      json::value& value = values[i] = TRY(converted(selection_[i], document));
      if (value.is_structured()) value = to_text(value);
      if (value.is_string()) cells[i] = std::string_view(value.get_string());
      if (value.is_bool()) cells[i] = value.get_bool();
      if (value.is_int64()) cells[i] = value.get_int64();
      if (value.is_double()) cells[i] = value.get_double();
    }
    return columns_changed ? Result<void>() : sink.add_row(cells);
  }

  void warn_of_changed_types(Caveats& caveats) const {
    for (const auto& [field, type] : changed_types_) {
      caveats.add(
          {.kind = "column_type_changed",
           .text = type == ColumnType::real
                       ? fmt::format(
                             "{} has fractions, though it is mapped as {}. The table keeps them, "
                             "but a SQON and statistics see them cut off.",
                             field->name, field->type)
                       : fmt::format(
                             "{} has dates in the format {}, so it is text. Read it with strptime.",
                             field->name, scalar_text(member(field->options, "format"))),
           .columns = {field->name}});
    }
  }

  // Since the rows began, a column has become a list or has changed its type.
  bool columns_changed = false;

 private:
  [[nodiscard]] ColumnType type_of(const Field& field) const {
    const auto changed = changed_types_.find(&field);
    return changed != changed_types_.end() ? changed->second : column_type(field);
  }

  // Gives the field's column another type if its own would lose `value`.
  void make_room(const Field& field, const json::value& value) {
    const bool is_cut = field.kind == FieldKind::integer && has_fraction(value);
    if (!is_cut && (field.kind != FieldKind::date || is_readable_date(field, value))) return;
    if (changed_types_.emplace(&field, is_cut ? ColumnType::real : ColumnType::text).second)
      columns_changed = true;
  }

  void prepare(const Selection& selection) {
    for (const auto& [field, children] : selection) {
      if (field->kind == FieldKind::nested || field->is_array == true) lists_.insert(field);
      if (field->is_container()) names_[field] = member_names(children);
      prepare(children);
    }
  }

  [[nodiscard]] std::string sql_type(const SelectedField& chosen) const {
    std::string type(db::sql_type(type_of(*chosen.field)));
    if (chosen.field->is_container()) {
      std::vector<std::string> members = names_.at(chosen.field);
      for (std::size_t i = 0; i < members.size(); ++i) {
        members[i] = db::sql_name(members[i]) + ' ' + sql_type(chosen.children[i]);
      }
      type = fmt::format("STRUCT({})", join(members, ", "));
    }
    return lists_.contains(chosen.field) ? type + "[]" : type;
  }

  Result<json::value> item(const SelectedField& chosen, const json::value& value) {
    const Field& field = *chosen.field;
    if (field.is_container()) {
      if (!value.is_object())
        return fail(kBadCatalogue, "A document's {} is no object.", field.name);
      json::object members;
      for (const auto& [name, child] : std::views::zip(names_.at(&field), chosen.children)) {
        members[name] = TRY(converted(child, value.get_object()));
      }
      return members;
    }
    make_room(field, value);
    const ColumnType type = type_of(field);
    if (type == ColumnType::text) return json::string(scalar_text(value));
    const std::optional<std::int64_t> rank = TRY(stored_rank(field, value));
    if (!rank) return json::value();
    if (field.kind == FieldKind::boolean) return json::value(*rank != 0);
    if (type == ColumnType::integer) return json::value(*rank);
    if (field.kind == FieldKind::date) return json::string(date_of_rank(field, *rank));
    // The number as the document wrote it, not rounded to the field's float type.
    return json::value(parse_finite(scalar_text(value)).value_or(real_of_rank(*rank)));
  }

  Result<json::value> converted(const SelectedField& chosen, const json::object& holder) {
    const json::value& value = member(holder, chosen.field->key());
    std::vector<const json::value*> given;
    flatten(value, given);
    json::array items;
    for (const json::value* one : given) items.push_back(TRY(item(chosen, *one)));
    if (value.is_array() && lists_.insert(chosen.field).second) columns_changed = true;
    // Arranger shows null as [null].
    if (lists_.contains(chosen.field) && (!items.empty() || value == json::array())) return items;
    return items.empty() ? json::value() : std::move(items.front());
  }

  const Selection& selection_;
  std::set<const Field*> lists_;
  std::map<const Field*, ColumnType> changed_types_;
  std::map<const Field*, std::vector<std::string>> names_;
};

// Turns the fields that caveats name into the table's columns. A field in the filter decides which
// rows there are, so its caveat concerns every column. A caveat only about fields that are neither
// loaded nor filtered on does not concern the table at all.
Caveats by_table_column(const Caveats& caveats, const Search& search, const Schema& schema) {
  const std::vector<const Filter*> leaves = search.filter.leaves();
  Caveats kept;
  for (Caveat caveat : caveats.all()) {
    bool concerns_all = caveat.columns.empty();
    for (const std::string& name : std::exchange(caveat.columns, {})) {
      const Field* field = schema.find(name);
      const auto filters_on_it = [&](const Filter* leaf) {
        return leaf->field == field || leaf->field->name.starts_with(name + '.');
      };
      concerns_all = concerns_all || field == nullptr || std::ranges::any_of(leaves, filters_on_it);
      while (field != nullptr && field->parent != nullptr) field = field->parent;
      if (field != nullptr &&
          std::ranges::contains(search.selection, field, &SelectedField::field)) {
        caveat.columns.push_back(field->name);
      }
    }
    if (concerns_all && tables::marks_numbers_as_text(caveat) && !caveat.columns.empty()) {
      // SQL must still know which columns these are.
      kept.add({.severity = Severity::note,
                .kind = caveat.kind,
                .text = caveat.text,
                .columns = caveat.columns});
    }
    if (concerns_all) caveat.columns.clear();
    if (concerns_all || !caveat.columns.empty()) kept.add(std::move(caveat));
  }
  return kept;
}

}  // namespace

Result<Cohort> check_cohort(Sqon sqon, const std::vector<std::string>& fields,
                            const Schema& schema) {
  ProblemList problems;
  std::vector<const Field*> leaves;
  const auto add_leaves_of = [&](const Field* container) {
    for (const Field& field : schema.fields()) {
      const Field* at = &field;
      while (at != nullptr && at != container) at = at->parent;
      if (at == container && !field.is_container()) leaves.push_back(&field);
    }
  };
  if (fields.empty()) add_leaves_of(nullptr);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto field = problems.take(fmt::format("fields[{}]", i), schema.field(fields[i]));
    if (field) add_leaves_of(*field);
  }
  if (leaves.empty() && problems.empty()) problems.add("fields: none of them holds values.");
  const Reason& reason = problems.empty() ? kInvalidSqon : kInvalidQuery;
  CheckedFilter checked = check_filter(std::move(sqon), schema, problems);
  TRY(problems.check(reason));
  return Cohort{.search = {.filter = std::move(checked.filter), .selection = select(leaves)},
                .caveats = std::move(checked.caveats)};
}

Result<Caveats> write_cohort(const Cohort& cohort, const Index& index,
                             const std::function<Result<RowSink*>()>& new_sink, const Work& work) {
  TableWriter writer(cohort.search.selection);
  Caveats scanned;
  do {
    RowSink& sink = *TRY(new_sink());
    sink.set_columns(writer.columns());
    writer.columns_changed = false;
    scanned = TRY(index.scan(
        cohort.search, [&](const json::object& document) { return writer.add(document, sink); },
        work));
  } while (writer.columns_changed);
  Caveats all = index.caveats;
  all.append(scanned);
  writer.warn_of_changed_types(all);
  all.append(cohort.caveats);
  TRY(check_listed_values(index, cohort.search.filter, all, work));
  TRY(warn_of_valueless_matches(index, cohort.search.filter, all, work));
  return by_table_column(all, cohort.search, index.schema());
}

}  // namespace labport::catalogue
