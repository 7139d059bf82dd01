// Dense matrices, and their product.
//
// Nearly all the time of a large fit is spent in add_product. Eigen fixes its vector instructions
// when it is compiled, and labport must run on any x86-64, so the product is our own and chooses
// them when it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace labport::stats {

// Numbers that something else owns.
struct MatrixView {
  double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_step = 1;  // From one row to the next.
  std::size_t column_step = 0;

  // One column after another.
  [[nodiscard]] static MatrixView of(double* data, std::size_t rows, std::size_t columns) {
    return {.data = data, .rows = rows, .columns = columns, .column_step = rows};
  }

  [[nodiscard]] double& operator[](std::size_t row, std::size_t column) const {
    return data[(row * row_step) + (column * column_step)];
  }
  [[nodiscard]] MatrixView block(std::size_t row, std::size_t column, std::size_t height,
                                 std::size_t width) const {
    return {.data = height == 0 || width == 0 ? data : &(*this)[row, column],
            .rows = height,
            .columns = width,
            .row_step = row_step,
            .column_step = column_step};
  }
  [[nodiscard]] MatrixView rows_from(std::size_t row) const {
    return block(row, 0, rows - row, columns);
  }
  [[nodiscard]] MatrixView transposed() const {
    return {.data = data,
            .rows = columns,
            .columns = rows,
            .row_step = column_step,
            .column_step = row_step};
  }
};

// Makes `storage` a matrix of zeros, reusing its memory.
[[nodiscard]] inline MatrixView zero_matrix(std::vector<double>& storage, std::size_t rows,
                                            std::size_t columns) {
  storage.assign(rows * columns, 0.0);
  return MatrixView::of(storage.data(), rows, columns);
}

enum class Instructions : std::uint8_t { portable, avx2, avx512 };

// The widest that this processor has. It also has those listed before it.
[[nodiscard]] Instructions widest_instructions();

struct ProductOptions {
  double scale = 1;
  bool lower_only = false;  // What lies above the diagonal of the sum may or may not be added to.
  Instructions instructions = widest_instructions();
};

// sum += scale * left * right. `sum` has a row_step of 1, and overlaps neither factor. A large
// product uses several threads, whose number does not change the result.
void add_product(const MatrixView& sum, const MatrixView& left, const MatrixView& right,
                 const ProductOptions& options = {});

}  // namespace labport::stats
