// Tells whether two tables have the same rows, from a few bytes about each.
//
// A parallel sum of doubles differs in its last digits from run to run, so doubles cannot simply be
// hashed. A row's hash takes only their first four digits or so. The rest go into one sum of their
// logarithms, each times a weight drawn from its row's hash, which is compared with a tolerance.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/row_sink.h"

namespace labport::workspace {

struct Fingerprint {
  std::int64_t rows = 0;
  std::string digest;          // The same for any order of the rows and columns.
  std::string ordered_digest;  // The same only for this order of the rows.
  std::int64_t float_count = 0;
  double float_sum = 0;
};

// Nothing if the tables plainly differ. Otherwise about the relative error that each of their
// doubles would need to explain the difference, which is 0 for equal tables.
[[nodiscard]] std::optional<double> rounding_between(const Fingerprint& left,
                                                     const Fingerprint& right);

// Takes a table's rows one by one. Its memory does not grow with their number.
class Fingerprinter {
 public:
  enum class Doubles : std::uint8_t { rounded, exact };

  explicit Fingerprinter(std::span<const std::string> column_names,
                         Doubles doubles = Doubles::rounded);

  // These two add to the current row. A NULL need not be added.
  void add_cell(std::size_t column, const Cell& cell) { add_at(column_seeds_.at(column), cell); }
  void add_nested(std::size_t column, const json::value& value) {
    add_json_at(column_seeds_.at(column), value);
  }
  void end_row();

  [[nodiscard]] Fingerprint finish() const;

 private:
  struct RowDouble {
    std::uint64_t place;
    double logarithm;
  };

  // `place` is a hash of the column's name, and of the path within a nested value.
  void add_at(std::uint64_t place, const Cell& cell);
  void add_json_at(std::uint64_t place, const json::value& value);

  std::vector<std::uint64_t> column_seeds_;
  Doubles doubles_;
  std::uint64_t row_hash_ = 0;
  std::vector<RowDouble> row_doubles_;
  std::int64_t rows_ = 0;
  std::uint64_t digest_ = 0;
  std::uint64_t ordered_digest_ = 0;
  std::int64_t float_count_ = 0;
  long double float_sum_ = 0;
};

}  // namespace labport::workspace
