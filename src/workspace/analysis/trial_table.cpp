#include "workspace/analysis/trial_table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "workspace/analysis/context.h"
#include "workspace/store/dataframe.h"

namespace labport::workspace {
namespace {

static_assert(Labels::kMissing == stats::kNoEffect);

struct WatchedName {
  std::string_view names;  // Its usual spellings, in lower case and without separators.
  WatchedColumn::Role role;
  std::string_view argument;
};

// In the order of their checks. Mixed environments come before the plots that they make repeat.
constexpr auto kWatchedNames = [] {
  using enum WatchedColumn::Role;
  return std::to_array<WatchedName>(
      {{"variable variablename trait traitname traitid observationvariablename "
        "observationvariabledbid",
        trait},
       {"level observationlevel", level},
       {"treatment", treatment},
       {"studydbid", study},
       {"location locationname loc site year studyyear season", site_or_year},
       {"environment env study studyname trial", environment, "environment"},
       {"observationunitdbid plotid plot plotnumber plotno", unit},
       {"date time timepoint observedat observationtimestamp", time},
       {"replicate replication rep", design, "replicate"},
       {"block blocknumber", design, "block"},
       {"row plotrow rownumber", design, "row"},
       {"column col plotcolumn colnumber", design, "column"}});
}();

// The query's columns that have one of these spellings, in the spellings' order.
std::vector<std::string> columns_spelt(std::string_view names, const ColumnReader& reader) {
  std::vector<std::string> found;
  for (const auto spelling : std::views::split(names, ' ')) {
    for (const SqlColumn& column : reader.columns()) {
      std::string plain = to_lower(column.name);
      std::erase_if(plain, [](char c) { return std::string_view(" _-.").contains(c); });
      if (plain == std::string_view(spelling)) found.push_back(column.name);
    }
  }
  return found;
}

// The table of brapi_load_plots needs no column named. Once a call names any part of the layout
// within a study, the choice of those parts is the caller's.
TrialSpec with_default_columns(TrialSpec spec, const ColumnReader& reader) {
  const auto fill = [&](std::optional<std::string>& column, const std::string& name) {
    if (!column && reader.has_column(name) && to_lower(name) != to_lower(spec.by.value_or("")))
      column = name;
  };
  if (reader.has_column("numericValue")) {
    fill(spec.value, "numericValue");
    fill(spec.genotype, "germplasmName");
    fill(spec.genotype, "germplasmDbId");
  }
  if (reader.has_column("numericValue") && reader.has_column("observationUnitDbId")) {
    fill(spec.environment, "study");
    fill(spec.environment, "studyDbId");
    if (!spec.replicate && !spec.block && !spec.row && !spec.column) {
      fill(spec.replicate, "replicate");
      fill(spec.block, "block");
      fill(spec.row, "plot_row");
      fill(spec.column, "plot_column");
    }
  }
  spec.value = spec.value.value_or("value");
  spec.genotype = spec.genotype.value_or("genotype");
  return spec;
}

// A server may spell one germplasm's name in several ways, or leave it out of some plots.
void give_each_record_one_name(TrialColumn& named, const TrialColumn& ids, Caveats& caveats) {
  stats::Codes name_of_id(ids.labels.names.size(), Labels::kMissing);
  for (std::uint32_t row = 0; row < ids.labels.codes.size(); ++row) {
    if (!ids.has(row)) continue;
    std::uint32_t& name = name_of_id[ids.labels.codes[row]];
    name = std::min(name, named.labels.codes[row]);
  }
  std::set<std::string> replaced;
  for (std::uint32_t row = 0; row < ids.labels.codes.size(); ++row) {
    if (!ids.has(row)) continue;
    const std::uint32_t name = name_of_id[ids.labels.codes[row]];
    if (named.has(row) && named.labels.codes[row] != name) replaced.insert(named.text(row));
    named.labels.codes[row] = name;
  }
  if (replaced.empty()) return;
  caveats.warn(
      fmt::format("These names have the {0} of another, and were fitted under that one: {1}. To "
                  "keep them apart, leave {0} out of the query.",
                  ids.name, quote_first_few(std::vector(std::from_range, replaced))));
}

// A BrAPI name need not be unique, nor be there at all. Records that share a name become "name
// (id)", and one without a name goes by its id.
void label_by_record(TrialColumn& named, const TrialColumn& ids, Caveats& caveats) {
  if (ids.name.empty()) return;
  const stats::ModelTerm records = stats::combine_codes({named.labels.codes, ids.labels.codes});
  RowNumbers first_rows(records.effects, Labels::kMissing);
  std::vector<std::size_t> ids_of_name(named.labels.names.size());
  for (std::uint32_t row = 0; row < records.effect_of.size(); ++row) {
    std::uint32_t& first = first_rows[records.effect_of[row]];
    if (first != Labels::kMissing) continue;
    first = row;
    if (named.has(row) && ids.has(row)) ++ids_of_name[named.labels.codes[row]];
  }
  std::vector<std::string> texts;
  std::set<std::string> shared;
  for (const std::uint32_t row : first_rows) {
    if (!named.has(row)) {
      texts.push_back(ids.has(row) ? fmt::format("({})", ids.text(row)) : "");
    } else if (ids.has(row) && ids_of_name[named.labels.codes[row]] > 1) {
      texts.push_back(fmt::format("{} ({})", named.text(row), ids.text(row)));
      shared.insert(named.text(row));
    } else {
      texts.push_back(named.text(row));
    }
  }
  std::set<std::string> distinct(texts.begin(), texts.end());
  distinct.erase("");
  Labels labels{.names = {distinct.begin(), distinct.end()}};
  stats::Codes code_of_record;
  for (const std::string& text : texts)
    code_of_record.push_back(labels.find(text).value_or(Labels::kMissing));
  for (const std::uint32_t record : records.effect_of)
    labels.codes.push_back(code_of_record[record]);
  named.labels = std::move(labels);
  if (shared.empty()) return;
  caveats.warn(
      fmt::format("Records with different values of {0} share these names in {1}: {2}. They were "
                  "kept apart, as \"name (id)\". If they are the same, leave {0} out of the query.",
                  ids.name, named.name, quote_first_few(std::vector(std::from_range, shared))));
}

// `value` has what the server sent, and `numericValue` only the numbers that its scale allows.
void warn_of_values_off_scale(const TrialTable& table, std::span<const double> on_scale,
                              Caveats& caveats) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < on_scale.size(); ++row) {
    if (std::isnan(on_scale[row]) && !std::isnan(table.values[row])) ++count;
  }
  if (count == 0) return;
  caveats.warn(
      fmt::format("{} numbers in \"value\" are codes, or lie outside their variable's scale, and "
                  "were fitted as they are. \"numericValue\" leaves them out.",
                  count));
}

}  // namespace

stats::Codes TrialColumn::codes_of(std::span<const std::uint32_t> rows) const {
  stats::Codes codes(rows.size());
  std::ranges::transform(rows, codes.begin(), [&](std::uint32_t row) { return labels.codes[row]; });
  return codes;
}

const TrialColumn* TrialTable::unit() const {
  const auto found = std::ranges::find(watched, WatchedColumn::Role::unit, &WatchedColumn::role);
  return found == watched.end() ? nullptr : &found->column;
}

stats::TrialLayout TrialTable::layout_of(std::span<const std::uint32_t> rows) const {
  return {.genotype = genotype.codes_of(rows),
          .environment = environment.codes_of(rows),
          .replicate = replicate.codes_of(rows),
          .block = block.codes_of(rows),
          .row = row.codes_of(rows),
          .column = column.codes_of(rows)};
}

Result<TrialTable> read_trial_table(AnalysisContext& context, const TrialSpec& given) {
  ColumnReader reader = TRY(ColumnReader::open(context));
  const TrialSpec spec = with_default_columns(given, reader);
  TrialTable table{.value_name = TRY(reader.column("value", spec.value.value_or(""))).name};
  TRY(reader.bind("value", table.value_name, table.values));

  std::set<std::string> taken{to_lower(table.value_name)};  // Columns, in lower case.
  std::set<std::string_view> arguments;
  const auto bind = [&](std::string_view argument, const std::string& name, TrialColumn& into,
                        LabelWarnings warnings) -> Result<void> {
    into.name = TRY(reader.column(argument, name)).name;
    return reader.bind(argument, name, into.labels, warnings);
  };
  const auto named =
      std::to_array<std::tuple<std::string_view, std::optional<std::string>, TrialColumn*>>(
          {{"genotype", spec.genotype, &table.genotype},
           {"environment", spec.environment, &table.environment},
           {"replicate", spec.replicate, &table.replicate},
           {"block", spec.block, &table.block},
           {"row", spec.row, &table.row},
           {"column", spec.column, &table.column},
           {"by", spec.by, &table.by}});
  for (const auto& [argument, name, into] : named) {
    if (!name) continue;
    TRY(bind(argument, *name, *into, LabelWarnings::all));
    taken.insert(to_lower(*name));
    arguments.insert(argument);
  }

  const auto bind_id = [&](const TrialColumn& of, std::string_view name, const std::string& id,
                           TrialColumn& into) -> Result<void> {
    if (to_lower(of.name) != name || !reader.has_column(id)) return {};
    taken.insert(to_lower(id));
    return bind(id, id, into, LabelWarnings::none);
  };
  TrialColumn study_id;
  TRY(bind_id(table.genotype, "germplasmname", "germplasmDbId", table.genotype_id));
  TRY(bind_id(table.environment, "study", "studyDbId", study_id));
  for (const auto& [names, role, argument] : kWatchedNames) {
    if (role == WatchedColumn::Role::design && arguments.contains(argument)) continue;
    if (role == WatchedColumn::Role::time && table.unit() != nullptr) continue;
    for (const std::string& name : columns_spelt(names, reader)) {
      if (taken.contains(to_lower(name))) continue;
      WatchedColumn& watched = table.watched.emplace_back(role, argument);
      // A column of lists has no labels to check.
      if (!bind(name, name, watched.column, LabelWarnings::none)) table.watched.pop_back();
    }
  }
  std::vector<double> on_scale;
  if (to_lower(table.value_name) == "value" && reader.has_column("numericValue"))
    TRY(reader.bind("value", "numericValue", on_scale));

  const std::size_t rows = TRY(reader.read());
  for (const auto& [argument, name, into] : named)
    into->labels.codes.resize(rows, Labels::kMissing);
  give_each_record_one_name(table.genotype, table.genotype_id, context.caveats());
  label_by_record(table.genotype, table.genotype_id, context.caveats());
  label_by_record(table.environment, study_id, context.caveats());
  warn_of_values_off_scale(table, on_scale, context.caveats());
  return table;
}

}  // namespace labport::workspace
