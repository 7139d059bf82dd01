#include "tables/workbook/xls_records.h"

#include <algorithm>
#include <bit>

#include "tables/reasons.h"

namespace labport::tables {

std::unexpected<Error> RecordReader::damaged() const {
  return fail(kBadTable, "The workbook is cut short or damaged, near byte {} of its records.",
              offset_);
}

Result<std::uint16_t> RecordReader::next() {
  offset_ = next_;
  fields_ = stream_.substr(std::min(offset_, stream_.size()));
  const auto type = TRY(read<std::uint16_t>());
  const auto size = TRY(read<std::uint16_t>());
  if (type == 0 && size == 0) return damaged();  // A part of the file was zeroed.
  fields_ = TRY(bytes(size));
  next_ = offset_ + 4 + size;
  return type;
}

Result<bool> RecordReader::has_more() {
  constexpr std::string_view kContinuation("\x3C\0", 2);
  while (fields_.empty() && stream_.substr(next_).starts_with(kContinuation)) TRY(next());
  return !fields_.empty();
}

Result<std::string_view> RecordReader::bytes(std::size_t count) {
  if (count > fields_.size()) return damaged();
  return std::exchange(fields_, fields_.substr(count)).substr(0, count);
}

Result<std::string> RecordReader::unicode_text(std::size_t length, Transcoder& from_utf16) {
  constexpr unsigned kWide = 1;  // Otherwise each character's high byte is 0, and left out.
  constexpr unsigned kHasPhonetics = 4;
  constexpr unsigned kHasRuns = 8;
  if (length == 0 && fields_.empty()) return "";
  unsigned flags = TRY(read<std::uint8_t>());
  std::size_t trailing = 0;
  if ((flags & kHasRuns) != 0) trailing += std::size_t{4} * TRY(read<std::uint16_t>());
  if ((flags & kHasPhonetics) != 0) trailing += TRY(read<std::uint32_t>());
  std::string units;
  for (;;) {
    const std::size_t width = (flags & kWide) != 0 ? 2 : 1;
    const std::size_t count = std::min(length - (units.size() / 2), fields_.size() / width);
    for (const char byte : TRY(bytes(count * width))) {
      units += byte;
      if (width == 1) units += '\0';
    }
    if (units.size() == length * 2) break;
    if (!fields_.empty() || !TRY(has_more())) return damaged();
    flags = TRY(read<std::uint8_t>());  // Each continuation has a width of its own.
  }
  while (trailing > 0) {
    if (!TRY(has_more())) return damaged();
    trailing -= TRY(bytes(std::min(trailing, fields_.size()))).size();
  }
  std::string text;
  if (!from_utf16.append(units, text)) return damaged();
  return text;
}

double decode_rk(std::uint32_t field) {
  const bool in_hundredths = (field & 1U) != 0;
  const bool is_integer = (field & 2U) != 0;
  const double value = is_integer
                           ? static_cast<std::int32_t>(field) >> 2  // NOLINT(*-signed-bitwise)
                           : std::bit_cast<double>(std::uint64_t{field & ~3U} << 32U);
  return in_hundredths ? value / 100 : value;
}

}  // namespace labport::tables
