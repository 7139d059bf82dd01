// The records that make up an xls workbook (MS-XLS), and the numbers and texts in them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/error.h"
#include "base/transcoder.h"

namespace labport::tables {

// Reads records one after another, and each one's fields in order. No read passes the end of its
// record: it fails with `bad_table` instead. The stream must outlive the reader.
class RecordReader {
 public:
  RecordReader(std::string_view stream, std::size_t offset) : stream_(stream), next_(offset) {}

  // Moves to the next record, and gives its type.
  [[nodiscard]] Result<std::uint16_t> next();
  [[nodiscard]] std::size_t offset() const { return offset_; }  // Of the record in the stream.
  [[nodiscard]] std::size_t bytes_left() const { return fields_.size(); }

  // Whether any bytes are left. Once a record is used up, this moves to its continuation.
  [[nodiscard]] Result<bool> has_more();

  [[nodiscard]] Result<std::string_view> bytes(std::size_t count);

  template <class T>
  [[nodiscard]] Result<T> read() {
    return load<T>(TRY(bytes(sizeof(T))), 0);
  }

  // A text of that many characters as Excel 97 and later write it, which may go on in
  // continuations.
  [[nodiscard]] Result<std::string> unicode_text(std::size_t length, Transcoder& from_utf16);

  [[nodiscard]] std::unexpected<Error> damaged() const;

 private:
  std::string_view stream_;
  std::string_view fields_;
  std::size_t offset_ = 0;
  std::size_t next_;
};

// The number in the 30 bits of an RK field.
[[nodiscard]] double decode_rk(std::uint32_t field);

}  // namespace labport::tables
