// A file is blocks of whole rows, each block led by its size. A row is its number of cells, then
// for each the index of its kind in Cell and its value. Long tables repeat most of the row before,
// so within a block kRepeat stands for such a cell. Only the process's own workers read it.
#include "workspace/store/spool.h"

#include <array>
#include <bit>

#include "base/bytes.h"
#include "base/reasons.h"
#include "workspace/store/store.h"

namespace labport::workspace {
namespace {

constexpr std::size_t kBlockBytes = 1 << 18;

constexpr std::uint8_t kRepeat = std::variant_size_v<Cell>;

template <class T>
void put(std::string& out, T value) {
  out.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

// A view of `cell`, or of the text that it borrows.
std::string_view bytes_of_cell(const Cell& cell) {
  return std::visit(
      []<class T>(const T& value) -> std::string_view {
        if constexpr (std::same_as<T, std::string_view>) {
          return value;
        } else if constexpr (std::same_as<T, std::monostate>) {
          return {};
        } else {
          // NOLINTNEXTLINE(*-reinterpret-cast): any object may be read as chars.
          return {reinterpret_cast<const char*>(&value), sizeof(T)};
        }
      },
      cell);
}

}  // namespace

Result<void> SpoolWriter::add_row(std::span<const Cell> row) {
  put(block_, static_cast<std::uint32_t>(row.size()));
  previous_.resize(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string_view value = bytes_of_cell(row[i]);
    PreviousCell& previous = previous_[i];
    if (previous.kind == row[i].index() &&
        std::string_view(block_).substr(previous.offset, previous.size) == value) {
      block_ += static_cast<char>(kRepeat);
      continue;
    }
    block_ += static_cast<char>(row[i].index());
    if (std::holds_alternative<std::string_view>(row[i])) put(block_, value.size());
    previous = {.kind = row[i].index(), .offset = block_.size(), .size = value.size()};
    block_ += value;
  }
  return block_.size() < kBlockBytes ? Result<void>() : flush();
}

Result<void> SpoolWriter::flush() {
  if (!file_) file_.emplace(TRY(ScratchFile::create(path_)));
  if (block_.empty()) return {};
  TRY(charge_.add(std::ssize(block_)));
  std::string size;
  put(size, block_.size());
  TRY(file_->append(size));
  TRY(file_->append(block_));
  block_.clear();
  previous_.clear();
  return {};
}

template <class T>
T SpoolReader::take() {
  const std::string_view rest = std::string_view(block_).substr(used_);
  if constexpr (std::same_as<T, std::string_view>) {
    const auto size = take<std::size_t>();
    used_ += size;
    return rest.substr(sizeof(size), size);
  } else {
    used_ += sizeof(T);
    return load<T>(rest, 0);
  }
}

Result<std::optional<std::span<const Cell>>> SpoolReader::next() {
  if (used_ == block_.size()) {
    const std::string head = TRY(file_.read_text(offset_, sizeof(std::size_t)));
    if (head.empty()) return std::nullopt;
    const std::size_t size = head.size() == sizeof(size) ? load<std::size_t>(head, 0) : 1;
    block_ = TRY(file_.read_text(offset_ + sizeof(size), size));
    if (block_.size() != size) return fail(kIoError, "A temporary file was cut short.");
    offset_ += sizeof(size) + size;
    used_ = 0;
    row_.clear();
  }
  constexpr auto kIndexOf = [](auto value) { return Cell(value).index(); };
  row_.resize(take<std::uint32_t>());
  for (Cell& cell : row_) {
    const auto kind = take<std::uint8_t>();
    if (kind == kRepeat) continue;
    if (kind == kIndexOf(std::monostate())) cell = {};
    if (kind == kIndexOf(true)) cell = take<bool>();
    if (kind == kIndexOf(std::int64_t{})) cell = take<std::int64_t>();
    if (kind == kIndexOf(0.0)) cell = take<double>();
    if (kind == kIndexOf(std::string_view())) cell = take<std::string_view>();
  }
  return row_;
}

}  // namespace labport::workspace
