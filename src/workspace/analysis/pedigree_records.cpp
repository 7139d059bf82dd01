#include "workspace/analysis/pedigree_records.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "stats/reasons.h"
#include "workspace/analysis/column_reader.h"

namespace labport::workspace {
namespace {

static_assert(Labels::kMissing == stats::kUnknownParent);

struct PedigreeColumns {
  Labels line;
  std::array<Labels, 2> parents;
  std::array<Labels, 2> parent_types;  // Without codes if the query has no such column.
};

// brapi_walk_pedigree gives parent1_type beside parent1 and parent1_name.
std::string type_column_of(std::string_view parent_column) {
  if (parent_column.ends_with("_name")) parent_column.remove_suffix(std::size("_name") - 1);
  return fmt::format("{}_type", parent_column);
}

Result<std::size_t> read_pedigree_columns(AnalysisContext& context, const PedigreeSpec& spec,
                                          PedigreeColumns& columns) {
  ColumnReader reader = TRY(ColumnReader::open(context));
  TRY(reader.bind("line", spec.line, columns.line, LabelWarnings::none));
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string argument = fmt::format("parent{}", side + 1);
    const std::string& name = side == 0 ? spec.parent1 : spec.parent2;
    TRY(reader.bind(argument, name, columns.parents.at(side), LabelWarnings::none));
    if (const std::string types = type_column_of(to_lower(name)); reader.has_column(types)) {
      TRY(reader.bind(argument, types, columns.parent_types.at(side), LabelWarnings::none));
    }
  }
  return reader.read();
}

// Whether some row gives `name` as a line, and not as that line's own parent.
bool has_own_record(const PedigreeColumns& columns, const std::string& name) {
  const std::optional<std::uint32_t> code = columns.line.find(name);
  if (!code) return false;
  const auto row = std::ranges::find(columns.line.codes, *code) - columns.line.codes.begin();
  return std::ranges::none_of(columns.parents, [&](const Labels& parent) {
    return parent.find(name) == parent.codes[row];
  });
}

// Taken for a line, a placeholder would make sibs of all that have it. The reader has already
// taken NA and its like as missing.
void forget_placeholders(PedigreeColumns& columns, Caveats& caveats) {
  constexpr std::array<std::string_view, 12> kWords{
      "unknown", "unk", "none", "missing", "n.a.", "?", "??", "-", "--", "*", "\u2013", "\u2014"};
  constexpr std::array kNumbers{0.0, -1.0, -9.0, -99.0, -999.0};
  std::set<std::string> placeholders;
  for (const Labels& parent : columns.parents) {
    for (const std::string& name : parent.names) {
      const bool is_number = std::ranges::contains(kNumbers, parse_finite(name).value_or(1));
      if (is_number && has_own_record(columns, name)) {
        caveats.warn(fmt::format(
            "The parent {0} has a row of its own, so it was taken as a line. If {0} means an "
            "unknown parent, leave that row out.",
            quote(name)));
      } else if (is_number || std::ranges::contains(kWords, to_lower(trim(name)))) {
        placeholders.insert(name);
      }
    }
  }
  if (placeholders.empty()) return;
  caveats.warn(fmt::format("The parent {} was taken as unknown.",
                           quote_first_few(std::vector(std::from_range, placeholders))));
  for (Labels* labels : {&columns.line, &columns.parents.front(), &columns.parents.back()}) {
    for (const std::string& name : placeholders) {
      if (const auto code = labels->find(name)) {
        std::ranges::replace(labels->codes, *code, Labels::kMissing);
      }
    }
  }
}

// Gives the names of all three columns, and makes their codes indexes of those.
std::vector<std::string> share_names(PedigreeColumns& columns) {
  for (Labels& parent : columns.parents) {
    for (std::size_t row = 0; row < parent.codes.size(); ++row) {
      if (columns.line.codes[row] == Labels::kMissing) parent.codes[row] = Labels::kMissing;
    }
  }
  const std::array all{&columns.line, &columns.parents.front(), &columns.parents.back()};
  std::vector<std::string> names;
  for (Labels* labels : all) {
    labels->drop_unused_names();
    std::ranges::set_union(std::exchange(names, {}), labels->names, std::back_inserter(names));
  }
  for (Labels* labels : all) {
    std::vector<std::uint32_t> shared_codes;
    std::uint32_t shared = 0;
    for (const std::string& name : labels->names) {
      while (names[shared] != name) ++shared;
      shared_codes.push_back(shared);
    }
    for (std::uint32_t& code : labels->codes) {
      if (code != Labels::kMissing) code = shared_codes[code];
    }
    labels->names = {};
  }
  return names;
}

stats::Parentage parentage_in_row(const PedigreeColumns& columns, std::size_t row) {
  const std::array parents{columns.parents[0].codes[row], columns.parents[1].codes[row]};
  for (std::size_t side = 0; side < 2; ++side) {
    const Labels& types = columns.parent_types.at(side);
    const std::uint32_t parent = parents.at(side);
    const std::uint32_t other = parents.at(1 - side);
    const bool is_only_parent =
        parent != Labels::kMissing && (other == Labels::kMissing || other == parent);
    if (!is_only_parent || types.codes.empty() || types.codes[row] == Labels::kMissing) continue;
    const std::string type = to_lower(trim(types.names[types.codes[row]]));
    if (type == "clonal" || type == "self")
      return {.parents = {parent, parent}, .is_clone = type == "clonal"};
  }
  return {.parents = parents};
}

std::string parents_in_words(const stats::Parentage& line, std::span<const std::string> names) {
  const auto word = [&](std::uint32_t parent) {
    return parent == stats::kUnknownParent ? "unknown" : quote(names[parent]);
  };
  return line.is_clone ? "a clone of " + word(line.parents[0])
                       : fmt::format("{} x {}", word(line.parents[0]), word(line.parents[1]));
}

// Fills `records.lines`, and gives for each name whether it has a record.
Result<std::vector<bool>> keep_one_record_each(const PedigreeColumns& columns,
                                               PedigreeRecords& records, Caveats& caveats) {
  std::vector<bool> has_record(records.names.size());
  std::set<std::string> repeated;
  std::set<std::string> conflicting;
  std::string example;
  records.lines.resize(records.names.size());
  for (std::size_t row = 0; row < records.rows; ++row) {
    const std::uint32_t line = columns.line.codes[row];
    if (line == Labels::kMissing) continue;
    const stats::Parentage given = parentage_in_row(columns, row);
    stats::Parentage& kept = records.lines[line];
    if (!has_record[line]) {
      has_record[line] = true;
      kept = given;
      ++records.rows_used;
    } else if (std::ranges::is_permutation(kept.parents, given.parents) &&
               kept.is_clone == given.is_clone) {
      repeated.insert(records.names[line]);
    } else if (conflicting.insert(records.names[line]).second && example.empty()) {
      example = fmt::format("{} is both {} and {}", quote(records.names[line]),
                            parents_in_words(kept, records.names),
                            parents_in_words(given, records.names));
    }
  }
  if (!conflicting.empty()) {
    return fail(stats::kCannotAnalyze,
                "{} lines have two records with different parents: {}. {}. Keep one record for "
                "each, or use ids if different lines share a name.",
                conflicting.size(), quote_first_few(std::vector(std::from_range, conflicting)),
                example);
  }
  if (!repeated.empty()) {
    caveats.warn(fmt::format("{} lines have the same record more than once, and one was kept: {}.",
                             repeated.size(),
                             quote_first_few(std::vector(std::from_range, repeated))));
  }
  return has_record;
}

Result<void> refuse_cycle(const PedigreeRecords& records) {
  std::vector<std::string> cycle;
  for (const std::uint32_t line : stats::find_cycle(records.lines)) {
    cycle.push_back(records.names[line]);
  }
  if (cycle.empty()) return {};
  if (cycle.size() == 1) {
    return fail(stats::kCannotAnalyze,
                "The pedigree has a cycle: {} is its own parent. A selfed line needs a name other "
                "than its parent's.",
                quote(cycle.front()));
  }
  return fail(stats::kCannotAnalyze,
              "The pedigree has a cycle, in which each line has the next as a parent, and the last "
              "has the first: {}. Correct one of these records, or make its parent NULL.",
              quote_first_few(cycle));
}

void warn_of_founders_by_default(const PedigreeRecords& records,
                                 const std::vector<bool>& has_record, Caveats& caveats) {
  std::vector<std::string> without_record;
  for (std::size_t line = 0; line < records.names.size(); ++line) {
    if (!has_record[line]) without_record.push_back(records.names[line]);
  }
  if (without_record.empty()) return;
  caveats.warn(fmt::format(
      "{} parents have no record of their own, and were taken as unrelated founders: {}.",
      without_record.size(), quote_first_few(without_record)));
}

}  // namespace

Result<PedigreeRecords> read_pedigree(AnalysisContext& context, const PedigreeSpec& spec) {
  constexpr double kBytesPerName = 250;  // Its text twice, its record and its node.
  PedigreeColumns columns;
  PedigreeRecords records{.rows = TRY(read_pedigree_columns(context, spec, columns))};
  const std::size_t most_names =
      columns.line.names.size() + columns.parents[0].names.size() + columns.parents[1].names.size();
  TRY(context.require_memory(kBytesPerName * static_cast<double>(most_names),
                             fmt::format("A pedigree of {} rows", records.rows)));
  Caveats& caveats = context.caveats();
  forget_placeholders(columns, caveats);
  const auto unnamed = std::ranges::count(columns.line.codes, Labels::kMissing);
  TRY(context.report_dropped(records.rows, records.rows - static_cast<std::size_t>(unnamed),
                             "a line"));
  records.names = share_names(columns);
  const std::vector<bool> has_record = TRY(keep_one_record_each(columns, records, caveats));
  TRY(refuse_cycle(records));
  warn_of_founders_by_default(records, has_record, caveats);
  if (const auto pair = find_lookalikes(records.names)) {
    caveats.warn(fmt::format(
        "Some names differ only in case or spaces, such as {} and {}, and were taken as different "
        "lines. If they are one, use lower(trim()) on all three columns.",
        quote(pair->first), quote(pair->second)));
  }
  return records;
}

}  // namespace labport::workspace
