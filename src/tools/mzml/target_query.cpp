#include "tools/mzml/target_query.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/reasons.h"
#include "base/text.h"
#include "workspace/sql/queries.h"

namespace labport::tools {
namespace {

// The query's own spellings of the columns.
struct TargetColumns {
  std::string name;
  std::string mz;
  std::optional<std::string> polarity;
};

Result<TargetColumns> target_columns(const std::vector<workspace::SqlColumn>& columns) {
  const std::vector<std::string> names = workspace::names_of(columns);
  const auto spelling = [&](std::string_view wanted) {
    const auto found = std::ranges::find(names, wanted, to_lower);
    return found != names.end() ? std::optional(*found) : std::nullopt;
  };
  const std::optional<std::string> name = spelling("name");
  const std::optional<std::string> mz = spelling("mz");
  if (!name || !mz) {
    return fail(kInvalidArguments,
                "targets must give the columns name and mz; rename with AS. It gives: {}.",
                join(names, ", "));
  }
  return TargetColumns{.name = *name, .mz = *mz, .polarity = spelling("polarity")};
}

// Empty for NULL. A DECIMAL or a BIGINT comes as text already.
std::string text_of_cell(const json::value& cell) {
  if (cell.is_null()) return "";
  if (cell.is_double()) return fmt::to_string(cell.get_double());
  return cell.is_string() ? std::string(trim(cell.get_string())) : to_text(cell);
}

std::optional<mzml::Polarity> polarity_spelt(std::string_view text) {
  constexpr auto kPositive = std::to_array<std::string_view>({"positive", "pos", "+"});
  constexpr auto kNegative = std::to_array<std::string_view>({"negative", "neg", "-", "−"});
  const std::string word = to_lower(text);
  if (std::ranges::contains(kPositive, word) || parse_finite(word) == 1)
    return mzml::Polarity::positive;
  if (std::ranges::contains(kNegative, word) || parse_finite(word) == -1)
    return mzml::Polarity::negative;
  return std::nullopt;
}

Result<mzml::IonTarget> target_in(const json::object& row, std::size_t number,
                                  const TargetColumns& columns) {
  const std::string name = text_of_cell(row.at(columns.name));
  const auto refuse = [&](std::string_view column, const std::string& text,
                          std::string_view wanted) {
    return fail(kInvalidArguments, "In row {} of targets, named {}, {} is {}. It must be {}.",
                number, quote(name), column, text.empty() ? "NULL" : quote(text), wanted);
  };
  const std::string mz = text_of_cell(row.at(columns.mz));
  mzml::IonTarget target{.mz = parse_finite(mz).value_or(0)};
  if (target.mz <= 0) return refuse("mz", mz, "a number above 0");
  target.name = name.empty() ? fmt::to_string(target.mz) : name;
  const std::string polarity = columns.polarity ? text_of_cell(row.at(*columns.polarity)) : "";
  target.polarity = polarity_spelt(polarity);
  if (!target.polarity && !polarity.empty())
    return refuse("polarity", polarity, "positive, negative or NULL");
  return target;
}

}  // namespace

Result<QueriedTargets> query_targets(workspace::Transaction& transaction, const std::string& sql) {
  // Not the limits on a result's rows, which an operator may have set far lower.
  constexpr std::int64_t kMostBytes = 16 * workspace::kMebibyte;
  workspace::AdmittedQuery admitted = TRY(workspace::admit_query(transaction, sql));
  const workspace::RowPage page = TRY(admitted.worker.ask(workspace::Fetch{
      .query = std::move(admitted.query), .max_rows = kMostTargets, .max_bytes = kMostBytes}));
  const TargetColumns columns = TRY(target_columns(page.columns));
  if (page.row_count == 0 || page.row_count > kMostTargets) {
    return fail(kInvalidArguments, "targets gives {} rows, but must give from 1 to {}.",
                page.row_count, kMostTargets);
  }
  if (page.row_count > std::ssize(page.rows)) {
    return fail(kInvalidArguments,
                "The rows of targets are too long. Select only name, mz and polarity.");
  }
  QueriedTargets queried;
  for (const json::object& row : page.rows) {
    queried.targets.push_back(TRY(target_in(row, queried.targets.size() + 1, columns)));
  }
  const std::vector<std::string> used{columns.name, columns.mz,
                                      columns.polarity.value_or(columns.mz)};
  const Caveats inherited = admitted.caveats(page.columns);
  for (Caveat caveat : inherited.all()) {
    if (!caveat.columns.empty() &&
        std::ranges::find_first_of(caveat.columns, used) == caveat.columns.end())
      continue;
    caveat.columns.clear();
    if (caveat.subject.empty()) caveat.subject = "targets";
    queried.caveats.add(std::move(caveat));
  }
  for (const workspace::QuerySource& source : admitted.sources)
    queried.sources.push_back(source.dataframe);
  return queried;
}

}  // namespace labport::tools
