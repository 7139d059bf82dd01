#include "tables/workbook/sheet.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/bytes.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

constexpr std::size_t kSheetMemoryBytes = std::size_t{8} << 20U;
constexpr std::size_t kMostMerges = std::size_t{1} << 22U;
constexpr std::uint32_t kNoStyle = UINT32_MAX;

// Reads a SpillBuffer from its start, a large block at a time.
class BlockReader {
 public:
  explicit BlockReader(const SpillBuffer& source) : source_(source) {}

  [[nodiscard]] bool at_end() const { return offset_ == source_.size(); }

  // The view lasts until the next call.
  Result<std::string_view> take(std::size_t size) {
    constexpr std::size_t kBlockBytes = 1 << 18;
    if (block_.size() < size) {
      const std::size_t wanted = std::min(std::max(size, kBlockBytes), source_.size() - offset_);
      block_ = TRY(source_.read(offset_, wanted, buffer_));
    }
    offset_ += size;
    return std::exchange(block_, block_.substr(size)).substr(0, size);
  }

 private:
  const SpillBuffer& source_;
  std::uint64_t offset_ = 0;
  std::string_view block_;
  std::string buffer_;
};

}  // namespace

Result<void> check_workbook_size(std::uint64_t bytes, const Options& options) {
  if (std::cmp_less_equal(bytes, options.max_unpacked_bytes)) return {};
  return fail(kTableTooLarge, "The workbook unpacks to more than {} bytes.",
              options.max_unpacked_bytes);
}

std::string CellPosition::name() const {
  std::string letters;
  for (std::uint32_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + ((rest - 1) % 26)));
  }
  return fmt::format("{}{}", letters, row + 1);
}

// Gathers one row's cells. Each column keeps its latest cell, which a merge may then repeat.
class Sheet::RowAssembler {
 public:
  explicit RowAssembler(const Sheet& sheet) : sheet_(sheet), latest_(sheet.columns_.size()) {}

  void put(const Stored& stored, std::string_view text) {
    const std::uint32_t column = stored.at.column;
    const bool stands_in =
        stored.kind == CellKind::unchecked_zero && !sheet_.columns_[column].has_results;
    Latest& latest = latest_[column];
    latest.text = stands_in ? "" : text;
    latest.cell = {
        .text = latest.text,
        .kind = stands_in ? CellKind::uncalculated : stored.kind,
        .format = stored.style == kNoStyle ? nullptr : &sheet_.styles_.formats[stored.style]};
    latest.row = stored.at.row;
    row_ = stored.at.row;
    place(column);
  }

  [[nodiscard]] bool is_before(std::uint32_t row) const { return row_ < row; }

  Result<void> finish_row(const Visitor& visit) {
    if (cells_.empty()) return {};
    const std::vector<CellRange>& merges = sheet_.merges_;
    for (; next_merge_ < merges.size() && merges[next_merge_].first.row < row_; ++next_merge_) {
      open_.push_back(merges[next_merge_]);
    }
    // A value that the file has under a merge ends it, and is kept.
    std::erase_if(open_, [&](const CellRange& merge) {
      return merge.last.row < row_ || merge.first.column >= latest_.size() ||
             latest_[merge.first.column].row != merge.first.row;
    });
    for (const CellRange& merge : open_) place(merge.first.column);
    TRY(visit(row_, cells_));
    cells_.clear();
    return {};
  }

 private:
  struct Latest {
    std::string text;
    SheetCell cell;
    std::optional<std::uint32_t> row;
  };

  void place(std::size_t column) {
    if (cells_.size() <= column) cells_.resize(column + 1);
    cells_[column] = latest_[column].cell;
  }

  const Sheet& sheet_;
  std::vector<Latest> latest_;
  std::vector<SheetCell> cells_;
  std::vector<CellRange> open_;
  std::size_t next_merge_ = 0;
  std::uint32_t row_ = 0;
};

Sheet::Sheet(fs::path spill_path, WorkbookStyles styles, Options options)
    : styles_(std::move(styles)),
      options_(std::move(options)),
      cells_(std::move(spill_path), kSheetMemoryBytes) {}

Result<void> Sheet::add(Stored cell, std::string_view text) {
  if (cell.at.column >= columns_.size()) {
    TRY(check_width(cell.at.column + 1, options_));
    columns_.resize(cell.at.column + 1);
  }
  std::uint32_t& next_row = columns_[cell.at.column].next_row;
  if (cell.at.row < last_row_ || cell.at.row < next_row) {
    return fail(kBadTable, "The workbook is damaged: cell {} is repeated or out of order.",
                cell.at.name());
  }
  last_row_ = cell.at.row;
  next_row = cell.at.row + 1;
  has_value_ |= !text.empty();
  cell.size = static_cast<std::uint32_t>(text.size());
  std::array<char, sizeof(Stored)> head{};
  store(head, 0, cell);
  TRY(cells_.append({head.data(), head.size()}));
  TRY(cells_.append(text));
  // A shared string is copied for each cell that has it.
  return check_workbook_size(cells_.size(), options_);
}

Result<void> Sheet::add_text(CellPosition at, std::string_view text) {
  text = trim_cell(text);
  return text.empty() ? Result<void>() : add({.at = at, .style = kNoStyle}, text);
}

Result<void> Sheet::add_iso_date(CellPosition at, std::string_view text) {
  return add({.at = at, .style = kNoStyle, .kind = CellKind::date}, text);
}

Result<void> Sheet::add_number(CellPosition at, double value, std::size_t style) {
  if (!std::isfinite(value)) return add_text(at, "#NUM!");
  Stored cell{.at = at, .style = kNoStyle, .kind = CellKind::number};
  if (style < styles_.formats.size()) {
    cell.style = static_cast<std::uint32_t>(style);
    const NumberFormat& format = styles_.formats[style];
    if (const auto text = format.date_time(value, styles_.from_1904)) {
      cell.kind = CellKind::date;
      return add(cell, *text);
    }
    if (format.zero_padding > 0 && value >= 0 && value == std::floor(value)) {
      cell.kind = CellKind::padded_number;
      return add(cell, fmt::format("{:0{}.0f}", value, format.zero_padding));
    }
  }
  return add(cell, fmt::to_string(value));
}

Result<void> Sheet::add_uncalculated(CellPosition at) {
  return add({.at = at, .style = kNoStyle, .kind = CellKind::uncalculated}, "");
}

Result<void> Sheet::add_unchecked_result(CellPosition at, double value, std::size_t style) {
  if (value == 0) return add({.at = at, .style = kNoStyle, .kind = CellKind::unchecked_zero}, "0");
  TRY(add_number(at, value, style));
  columns_[at.column].has_results = true;
  return {};
}

Result<void> Sheet::add_merge(CellRange range) {
  if (merges_.size() == kMostMerges) {
    return fail(kUnsupportedTable, "The sheet has more than {} merged cells.", kMostMerges);
  }
  merges_.push_back(range);
  return {};
}

Result<void> Sheet::seal() {
  std::ranges::sort(merges_, {}, &CellRange::first);
  merges_.erase(std::ranges::unique(merges_, {}, &CellRange::first).begin(), merges_.end());
  return cells_.seal();
}

Result<void> Sheet::scan(const Visitor& visit) const {
  RowAssembler row(*this);
  for (BlockReader reader(cells_); !reader.at_end();) {
    const auto cell = load<Stored>(TRY(reader.take(sizeof(Stored))), 0);
    if (row.is_before(cell.at.row)) TRY(row.finish_row(visit));
    row.put(cell, TRY(reader.take(cell.size)));
  }
  return row.finish_row(visit);
}

}  // namespace labport::tables
