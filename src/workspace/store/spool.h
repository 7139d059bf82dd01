// Rows in a file, on their way from C++ to a worker. Thanks to it the server never loads DuckDB,
// and holds no more of a table than one buffer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/row_sink.h"
#include "base/scratch_file.h"
#include "workspace/store/scratch_charge.h"

namespace labport::workspace {

class SpoolWriter final : public RowSink {
 public:
  // The file is made when first needed. A write fails if `charge` cannot take its bytes.
  SpoolWriter(fs::path path, ScratchCharge charge)
      : path_(std::move(path)), charge_(std::move(charge)) {}

  void set_columns(std::vector<Column> columns) override { columns_ = std::move(columns); }
  [[nodiscard]] Result<void> add_row(std::span<const Cell> row) override;

  // The file then holds every row so far.
  [[nodiscard]] Result<void> flush();

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

 private:
  // A column's cell in the row before, and where block_ holds its value.
  struct PreviousCell {
    std::size_t kind = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  fs::path path_;
  ScratchCharge charge_;
  std::optional<ScratchFile> file_;
  std::string block_;
  std::vector<PreviousCell> previous_;
  std::vector<Column> columns_;
};

class SpoolReader {
 public:
  explicit SpoolReader(SourceFile file) : file_(std::move(file)) {}

  // The next row, valid until the next call, or nothing after the last.
  [[nodiscard]] Result<std::optional<std::span<const Cell>>> next();

 private:
  template <class T>
  T take();

  SourceFile file_;
  std::uint64_t offset_ = 0;
  std::string block_;
  std::size_t used_ = 0;
  std::vector<Cell> row_;
};

}  // namespace labport::workspace
