#include "tables/read_table.h"

#include <algorithm>
#include <map>

#include "base/reasons.h"
#include "base/text.h"
#include "tables/reasons.h"
#include "tables/typed_table.h"
#include "tables/vcf.h"
#include "tables/workbook/split_workbook.h"

namespace labport::tables {
namespace {

Result<Grid> split(const SourceFile& file, const fs::path& scratch, const Options& options,
                   Caveats& caveats) {
  const Format format = TRY(format_of(file));
  if (format == Format::workbook) return split_workbook(file, scratch, options, caveats);
  if (format != Format::json) return split_delimited(file, scratch, options, caveats);
  if (options.sheet || options.skip_rows || options.header == false) {
    return fail(kInvalidArguments, "`sheet`, `skip_rows` and `header` are not for JSON.");
  }
  return split_json(file, options, caveats);
}

Cell typed_cell(std::string_view plain, ColumnType type) {
  if (plain.empty()) return {};
  if (type == ColumnType::boolean) return plain == "true";
  if (type == ColumnType::integer) return parse_integer(plain).value();
  if (type == ColumnType::real) return parse_finite(plain).value();
  return plain;
}

bool has_gzip_name(std::string_view file_name) {
  const std::string ending = to_lower(fs::path(file_name).extension().native());
  return ending == ".gz" || ending == ".bgz";
}

}  // namespace

std::string ending_of(std::string_view file_name) {
  const fs::path path(file_name);
  return to_lower((has_gzip_name(file_name) ? path.stem() : path).extension().native());
}

std::optional<Format> format_named(std::string_view file_name) {
  static const std::map<std::string_view, Format> by_extension{
      {".csv", Format::delimited}, {".tsv", Format::delimited}, {".tab", Format::delimited},
      {".txt", Format::delimited}, {".json", Format::json},     {".jsonl", Format::json},
      {".ndjson", Format::json},   {".xlsx", Format::workbook}, {".xlsm", Format::workbook},
      {".xls", Format::workbook},  {".vcf", Format::vcf},       {".parquet", Format::parquet},
      {".maf", Format::delimited}, {".seg", Format::delimited}};
  const auto found = by_extension.find(ending_of(file_name));
  if (found == by_extension.end()) return std::nullopt;
  const bool is_text = found->second != Format::workbook && found->second != Format::parquet;
  return is_text || !has_gzip_name(file_name) ? std::optional(found->second) : std::nullopt;
}

Result<Format> format_of(const SourceFile& file) {
  const std::string head = TRY(file.read_text(0, 4));
  if (head.empty()) return fail(kBadTable, "{} is empty.", quote(file.name()));
  const std::optional<Format> format = format_named(file.name());
  if (!format) {
    return fail(kUnsupportedTable, "{} does not end as the name of a table does, such as in .csv.",
                quote(file.name()));
  }
  if (format == Format::workbook) return format_behind_workbook_name(file);
  if (head == "PK\x03\x04" || head == "\xD0\xCF\x11\xE0") {
    return fail(kUnsupportedTable, "{} is a workbook or an archive, despite its name.",
                quote(file.name()));
  }
  return *format;
}

Result<TypedTable> open_table(const SourceFile& file, const fs::path& scratch,
                              const Options& options, Caveats& caveats) {
  Grid grid = TRY(split(file, scratch, options, caveats));
  TypedTable table = TRY(TypedTable::of(std::move(grid), options, caveats));
  if (table.columns().empty()) return fail(kBadTable, "{} has no columns.", quote(file.name()));
  return table;
}

Result<Caveats> read_table(const SourceFile& file, const fs::path& scratch, const Options& options,
                           RowSink& sink) {
  if (TRY(format_of(file)) == Format::vcf) return read_vcf(file, options, sink);
  Caveats caveats;
  const TypedTable table = TRY(open_table(file, scratch, options, caveats));
  sink.set_columns(table.columns());
  std::vector<Cell> cells(table.columns().size());
  for (std::size_t share = 0; share < table.share_count(); ++share) {
    TRY(table.scan(share, [&](PlainRow row) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        cells[i] = typed_cell(row[i], table.columns()[i].type);
      }
      return sink.add_row(cells);
    }));
  }
  return caveats;
}

}  // namespace labport::tables
