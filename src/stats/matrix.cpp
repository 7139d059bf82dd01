// The factors are copied, a cache-sized part at a time, into strips in the order that a kernel
// reads them. The kernel keeps one tile of the sum in registers.
#include "stats/matrix.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>

#include "base/parallel.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace labport::stats {
namespace {

struct Kernel {
  std::size_t rows;
  std::size_t columns;
  // Adds the product of two strips to a tile whose columns are `step` apart.
  void (*add)(std::size_t depth, const double* left, const double* right, double* tile,
              std::size_t step);
};

// A part of the left factor fits the second-level cache. Each tile's size divides these.
constexpr std::size_t kPartDepth = 256;
constexpr std::size_t kPartRows = 192;
constexpr std::size_t kPartColumns = 1024;
constexpr std::size_t kLargestTile = std::size_t{24} * 8;

// NOLINTBEGIN(*-avoid-c-arrays, portability-simd-intrinsics): std::array drops a vector type's
// attributes, and each kernel is for one instruction set.
void add_tile_portable(std::size_t depth, const double* left, const double* right, double* tile,
                       std::size_t step) {
  using Pair = double __attribute__((vector_size(16)));
  Pair sums[4][2]{};
  for (; depth > 0; --depth, left += 4, right += 4) {
    Pair parts[2];
    std::memcpy(parts, left, sizeof parts);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) sums[i / 2][i % 2] += parts[i % 2] * right[i / 2];
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 16; ++i)
    tile[(i / 4 * step) + (i % 4)] += sums[i / 4][i / 2 % 2][i % 2];
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void add_tile_avx2(std::size_t depth, const double* left,
                                               const double* right, double* tile,
                                               std::size_t step) {
  __m256d sums[12]{};
  for (; depth > 0; --depth, left += 12, right += 4) {
#pragma GCC unroll 12
    for (std::size_t i = 0; i < 12; ++i) {
      sums[i] = _mm256_fmadd_pd(_mm256_loadu_pd(left + (i % 3 * 4)), _mm256_set1_pd(right[i / 3]),
                                sums[i]);
    }
  }
#pragma GCC unroll 12
  for (std::size_t i = 0; i < 12; ++i) {
    double* place = tile + (i / 3 * step) + (i % 3 * 4);
    _mm256_storeu_pd(place, _mm256_loadu_pd(place) + sums[i]);
  }
}

[[gnu::target("avx512f")]] void add_tile_avx512(std::size_t depth, const double* left,
                                                const double* right, double* tile,
                                                std::size_t step) {
  __m512d sums[24]{};
  for (; depth > 0; --depth, left += 24, right += 8) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < 24; ++i) {
      sums[i] = _mm512_fmadd_pd(_mm512_loadu_pd(left + (i % 3 * 8)), _mm512_set1_pd(right[i / 3]),
                                sums[i]);
    }
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < 24; ++i) {
    double* place = tile + (i / 3 * step) + (i % 3 * 8);
    _mm512_storeu_pd(place, _mm512_loadu_pd(place) + sums[i]);
  }
}
#endif
// NOLINTEND(*-avoid-c-arrays, portability-simd-intrinsics)

Kernel kernel_for([[maybe_unused]] Instructions instructions) {
#ifdef __x86_64__
  if (instructions == Instructions::avx512)
    return {.rows = 24, .columns = 8, .add = add_tile_avx512};
  if (instructions == Instructions::avx2) return {.rows = 12, .columns = 4, .add = add_tile_avx2};
#endif
  return {.rows = 4, .columns = 4, .add = add_tile_portable};
}

// Copies `part`, times `scale`, into strips of `height` rows. The last is padded with zeros.
const double* copy_to_strips(const MatrixView& part, std::size_t height, double scale,
                             std::vector<double>& storage) {
  constexpr std::size_t kCacheLine = 64;
  const std::size_t count = (part.rows + height) * part.columns;
  if (storage.size() < count + kCacheLine) storage.resize(count + kCacheLine);
  void* start = storage.data();
  std::size_t space = storage.size() * sizeof(double);
  auto* const strips =
      static_cast<double*>(std::align(kCacheLine, count * sizeof(double), start, space));

  const std::size_t strip_size = height * part.columns;
  if (part.rows % height != 0)
    std::fill_n(strips + (part.rows / height * strip_size), strip_size, 0.0);
  // Either way `part` is read in the order that it lies in memory.
  if (part.row_step == 1) {
    for (std::size_t column = 0; column < part.columns; ++column) {
      const double* const in = &part[0, column];
      double* out = strips + (column * height);
      for (std::size_t first = 0; first < part.rows; first += height, out += strip_size) {
        const std::size_t filled = std::min(height, part.rows - first);
        if (scale == 1) {
          std::copy_n(in + first, filled, out);
        } else {
          for (std::size_t row = 0; row < filled; ++row) out[row] = scale * in[first + row];
        }
      }
    }
    return strips;
  }
  for (std::size_t row = 0; row < part.rows; ++row) {
    double* const out = strips + (row / height * strip_size) + (row % height);
    for (std::size_t column = 0; column < part.columns; ++column)
      out[column * height] = scale * part[row, column];
  }
  return strips;
}

// `columns_wanted` is how many of the first row's columns are needed. Each row needs one more.
void add_strips(const Kernel& kernel, const MatrixView& sum, const double* left,
                const double* right, std::size_t depth, std::size_t columns_wanted) {
  for (std::size_t column = 0; column < sum.columns; column += kernel.columns) {
    const std::size_t width = std::min(kernel.columns, sum.columns - column);
    for (std::size_t row = 0; row < sum.rows; row += kernel.rows) {
      const std::size_t height = std::min(kernel.rows, sum.rows - row);
      if (column + 1 >= columns_wanted + row + height) continue;
      const double* left_strip = left + (row * depth);
      const double* right_strip = right + (column * depth);
      if (height == kernel.rows && width == kernel.columns) {
        kernel.add(depth, left_strip, right_strip, &sum[row, column], sum.column_step);
        continue;
      }
      std::array<double, kLargestTile> tile{};
      kernel.add(depth, left_strip, right_strip, tile.data(), kernel.rows);
      for (std::size_t j = 0; j < width; ++j) {
        for (std::size_t i = 0; i < height; ++i)
          sum[row + i, column + j] += tile[(j * kernel.rows) + i];
      }
    }
  }
}

void add_small_product(const MatrixView& sum, const MatrixView& left, const MatrixView& right,
                       const ProductOptions& options) {
  for (std::size_t column = 0; column < sum.columns; ++column) {
    for (std::size_t inner = 0; inner < left.columns; ++inner) {
      const double factor = options.scale * right[inner, column];
      for (std::size_t row = options.lower_only ? column : 0; row < sum.rows; ++row)
        sum[row, column] += left[row, inner] * factor;
    }
  }
}

}  // namespace

Instructions widest_instructions() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return __builtin_cpu_supports("avx512f") ? Instructions::avx512 : Instructions::avx2;
#endif
  return Instructions::portable;
}

void add_product(const MatrixView& sum, const MatrixView& left, const MatrixView& right,
                 const ProductOptions& options) {
  // In multiplications: below the first, copying costs more than it saves, and below the second,
  // starting a thread does.
  constexpr std::size_t kWorthCopying = 512;
  constexpr std::size_t kWorthAThread = 30'000'000;
  if (sum.rows * sum.columns * left.columns < kWorthCopying || sum.columns == 1) {
    add_small_product(sum, left, right, options);
    return;
  }
  const Kernel kernel = kernel_for(options.instructions);
  thread_local std::vector<double> right_storage;
  for (std::size_t column = 0; column < sum.columns; column += kPartColumns) {
    const std::size_t width = std::min(kPartColumns, sum.columns - column);
    const std::size_t top = options.lower_only ? std::min(column, sum.rows) : 0;
    for (std::size_t inner = 0; inner < left.columns; inner += kPartDepth) {
      const std::size_t depth = std::min(kPartDepth, left.columns - inner);
      const double* right_strips =
          copy_to_strips(right.block(inner, column, depth, width).transposed(), kernel.columns,
                         options.scale, right_storage);
      const auto add_part = [&](std::size_t part) -> Result<void> {
        // Declared here, so that each thread that uses it also destroys it.
        thread_local std::vector<double> left_storage;
        const std::size_t row = top + (part * kPartRows);
        const std::size_t height = std::min(kPartRows, sum.rows - row);
        const double* left_strips =
            copy_to_strips(left.block(row, inner, height, depth), kernel.rows, 1, left_storage);
        const std::size_t wanted = options.lower_only ? row - column + 1 : width;
        add_strips(kernel, sum.block(row, column, height, width), left_strips, right_strips, depth,
                   wanted);
        return {};
      };
      const std::size_t parts = (sum.rows - top + kPartRows - 1) / kPartRows;
      const std::size_t threads = 1 + ((sum.rows - top) * width * depth / kWorthAThread);
      // A part can fail only for want of memory.
      if (!parallel_for(parts, std::min(threads, worker_threads()), add_part))
        throw std::bad_alloc();
    }
  }
}

}  // namespace labport::stats
