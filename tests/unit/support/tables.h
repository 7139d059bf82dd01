// Reads text as a user's table.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "base/temp_directory.h"
#include "base/text.h"
#include "support/results.h"
#include "tables/read_table.h"

namespace labport::test {

struct ReadTable {
  std::vector<std::string> names;
  std::vector<ColumnType> types;
  std::vector<std::string> rows;  // As "A|1.5|NULL".
  std::string warnings;           // A line each.
  bool incomplete = false;

  bool operator==(const ReadTable&) const = default;
};

class ReadTableSink final : public RowSink {
 public:
  void set_columns(std::vector<Column> columns) override {
    for (const Column& column : columns) {
      table.names.push_back(column.name);
      table.types.push_back(column.type);
    }
  }

  Result<void> add_row(std::span<const Cell> row) override {
    std::vector<std::string> texts;
    for (const Cell& cell : row) {
      texts.push_back(std::visit(
          []<class T>(T value) -> std::string {
            if constexpr (std::same_as<T, std::monostate>) {
              return "NULL";
            } else {
              return fmt::to_string(value);
            }
          },
          cell));
    }
    table.rows.push_back(join(texts, "|"));
    return {};
  }

  ReadTable table;
};

inline Result<ReadTable> try_read_text(const std::string& text,
                                       const tables::Options& options = {}) {
  const TempDirectory directory = TRY(TempDirectory::create());
  const fs::path path = directory.path() / "a.csv";
  std::ofstream(path, std::ios::binary) << text;
  ReadTableSink sink;
  const Caveats caveats = TRY(tables::read_table(TRY(SourceFile::open(path, "a.csv")),
                                                 directory.path() / "copy", options, sink));
  sink.table.warnings = join(caveats.warnings(), "\n");
  sink.table.incomplete = caveats.incomplete();
  return std::move(sink.table);
}

inline ReadTable read_text(const std::string& text, const tables::Options& options = {}) {
  return value_of(try_read_text(text, options));
}

}  // namespace labport::test
