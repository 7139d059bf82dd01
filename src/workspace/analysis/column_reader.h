// Reads columns of a query's result into arrays of numbers and of labels.
//
//   ColumnReader reader = TRY(ColumnReader::open(context));
//   std::vector<double> times;
//   Labels groups;
//   TRY(reader.bind("time", spec.time, times));
//   TRY(reader.bind("group", spec.group, groups));
//   const std::size_t rows = TRY(reader.read());
//
// Every refusal is `cannot_analyze`, and names the column.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workspace/analysis/context.h"

namespace labport::workspace {

struct SqlColumn;

// A column of any type as text, with each distinct value kept once. The number 7.0 is "7".
struct Labels {
  static constexpr std::uint32_t kMissing = UINT32_MAX;

  std::vector<std::string> names;    // Sorted by bytes, so that the order of rows cannot matter.
  std::vector<std::uint32_t> codes;  // For each row, an index of `names`, or kMissing.

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;

  // Forgets the names that no row has any more, once some codes have been set to kMissing.
  void drop_unused_names();
};

// Two of `names` that differ only in case or in the spaces around them, if there are any.
[[nodiscard]] std::optional<std::pair<std::string, std::string>> find_lookalikes(
    std::span<const std::string> names);

[[nodiscard]] bool holds_text(const SqlColumn& column);

// NULL, blank text and marks such as NA and [Not Available] are always missing labels. `all` warns
// of those marks, and of labels that differ only in case or spaces.
enum class LabelWarnings : std::uint8_t { all, none };

// Read one query to its end before opening another.
class ColumnReader {
 public:
  // `query` is an index of AnalysisCall::queries.
  [[nodiscard]] static Result<ColumnReader> open(AnalysisContext& context, std::size_t query = 0);

  ColumnReader(ColumnReader&&) noexcept;
  ColumnReader& operator=(ColumnReader&&) = delete;
  ColumnReader(const ColumnReader&) = delete;
  ColumnReader& operator=(const ColumnReader&) = delete;
  ~ColumnReader();

  [[nodiscard]] const std::vector<SqlColumn>& columns() const;

  // Case does not matter. `argument` is the tool's argument that named the column, for the refusal.
  [[nodiscard]] Result<SqlColumn> column(std::string_view argument, const std::string& name) const;
  [[nodiscard]] bool has_column(const std::string& name) const;

  // Whether the column holds numbers with decimal commas, which stayed text when they were loaded.
  [[nodiscard]] bool has_decimal_commas(const std::string& name) const;

  // The distinct ids in all the tables that the query reads, whichever rows and columns it takes of
  // them. `id_column` chooses among a table's columns. A row without an id counts as another.
  using IdColumnChoice = std::function<std::optional<std::string>(std::span<const SqlColumn>)>;
  [[nodiscard]] Result<std::size_t> count_source_ids(const IdColumnChoice& id_column) const;

  // Each says where read() is to put a column. `into` must not move until then.
  //
  // A missing number is NaN: NULL, NaN, a mark such as NA, or (with a warning) an infinity. Text is
  // taken if it is all numbers, and otherwise refused with an example.
  [[nodiscard]] Result<void> bind(std::string_view argument, const std::string& name,
                                  std::vector<double>& into);
  [[nodiscard]] Result<void> bind(std::string_view argument, const std::string& name,
                                  std::vector<float>& into);
  [[nodiscard]] Result<void> bind(std::string_view argument, const std::string& name, Labels& into,
                                  LabelWarnings warnings = LabelWarnings::all);

  // Runs the query once, and gives the number of rows. Fails with `analysis_too_large` as soon as
  // the arrays pass the memory limit.
  [[nodiscard]] Result<std::size_t> read();

 private:
  struct State;
  explicit ColumnReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace labport::workspace
