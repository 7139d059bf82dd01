// What every fuzz target shares. Each defines try_input().
#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <ranges>
#include <string_view>

#include "base/file.h"
#include "base/reasons.h"
#include "base/row_sink.h"
#include "base/temp_directory.h"
#include "base/text.h"

namespace labport::fuzz {

void try_input(std::string_view input);

inline void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "Does not hold: {}\n", what);
  std::abort();
}

inline void require_same(std::string_view one, std::string_view other, std::string_view what) {
  if (one != other) fmt::print(stderr, "{}\n-- differs from --\n{}\n", one, other);
  require(one == other, what);
}

// Bad input may be refused, but not by an exception that something caught.
template <class T>
bool accepted(const Result<T>& result) {
  if (!result) require(!result.error().is(kInternalError), result.error().message);
  return result.has_value();
}

// Takes the first byte, so that the fuzzer also chooses how the rest is read.
inline std::size_t take_choice(std::string_view& input) {
  if (input.empty()) return 0;
  const auto choice = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return choice;
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  return parts;
}

// Several files in one input: form feeds part them, and the first line of each is its name.
inline std::map<std::string, std::string_view> named_parts(std::string_view input) {
  std::map<std::string, std::string_view> parts;
  for (const std::string_view part : split(input, '\f')) {
    const std::size_t end = part.find('\n');
    if (end != std::string_view::npos) parts.emplace(part.substr(0, end), part.substr(end + 1));
  }
  return parts;
}

// For code that only ever gets its text from JSON or DuckDB.
inline std::string as_utf8(std::string_view bytes) {
  std::string text(bytes);
  replace_invalid_utf8(text);
  return text;
}

inline const fs::path& scratch() {
  static const TempDirectory directory = TempDirectory::create().value();
  return directory.path();
}

// A folder in scratch(), without what the last input left there.
inline fs::path empty_folder() {
  fs::path folder = scratch() / "folder";
  fs::remove_all(folder);
  fs::create_directory(folder);
  return folder;
}

inline void write_file(const fs::path& path, std::string_view bytes) {
  // Some file systems flush a file that is truncated and written again.
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
}

inline SourceFile file_of(std::string_view bytes, const std::string& name = "input") {
  write_file(scratch() / "input", bytes);
  return SourceFile::open(scratch() / "input", name).value();
}

// The folder that a variable names. `make fuzz` sets them.
inline fs::path folder_in(const char* variable) {
  const char* folder = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  require(folder != nullptr, fmt::format("{} is set", variable));
  return folder;
}

using StoredCell = std::variant<std::monostate, bool, std::int64_t, double, std::string>;
using StoredRow = std::vector<StoredCell>;

class StoredRows final : public RowSink {
 public:
  void set_columns(std::vector<Column> given) override { columns = std::move(given); }

  Result<void> add_row(std::span<const Cell> row) override {
    StoredRow& stored = rows.emplace_back();
    for (const Cell& cell : row) {
      std::visit(
          [&]<class T>(T value) {
            stored.emplace_back(
                std::conditional_t<std::same_as<T, std::string_view>, std::string, T>(value));
          },
          cell);
    }
    return {};
  }

  // The columns and the rows, to compare.
  [[nodiscard]] std::string text() const {
    std::string all;
    for (const Column& column : columns) {
      all += fmt::format("{}:{}|", column.name, std::to_underlying(column.type));
    }
    for (const StoredRow& row : rows) {
      all += '\n';
      for (const StoredCell& cell : row) {
        std::visit(
            [&]<class T>(const T& value) {
              if constexpr (!std::same_as<T, std::monostate>) all += fmt::to_string(value);
            },
            cell);
        all += '|';
      }
    }
    return all;
  }

  std::vector<Column> columns;
  std::vector<StoredRow> rows;
};

}  // namespace labport::fuzz

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  labport::fuzz::try_input({data, size});
  return 0;
}
