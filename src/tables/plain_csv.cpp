#include "tables/plain_csv.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/scratch_file.h"
#include "base/text.h"
#include "db/names.h"
#include "tables/typed_table.h"

namespace labport::tables {
namespace {

// Not the empty cell, which in a table of one column would be an empty line.
constexpr std::string_view kNullCell = "\\N";

struct WrittenShare {
  std::int64_t rows = 0;
  std::size_t longest_row = 0;
  bool has_line_breaks = false;  // Inside a cell.
};

// Copies the text, in quotes if it needs them, and returns the end of the copy.
char* put_cell(std::string_view text, char* out, WrittenShare& written) {
  static constexpr auto kNeedsQuotes = [] {
    std::array<bool, 256> needs{};
    // The last is how a byte order mark begins.
    for (const char c : std::string_view(",\"\\\n\r\xEF"))
      needs.at(static_cast<unsigned char>(c)) = true;
    return needs;
  }();
  bool needs_quotes = false;
  char* end = out;
  for (const char c : text) {
    needs_quotes |= kNeedsQuotes.at(static_cast<unsigned char>(c));
    *end++ = c;
  }
  if (!needs_quotes) return end;
  *out++ = '"';
  for (const char c : text) {
    *out++ = c;
    if (c == '"') *out++ = c;
    if (c == '\n' || c == '\r') written.has_line_breaks = true;
  }
  *out++ = '"';
  return out;
}

void append_row(PlainRow row, std::string& out, WrittenShare& written) {
  const std::size_t begin = out.size();
  std::size_t most = begin;
  for (const std::string_view cell : row) most += (2 * cell.size()) + 3;
  out.resize_and_overwrite(most, [&](char* data, std::size_t /*size*/) {
    char* end = data + begin;
    for (const std::string_view cell : row) {
      end = cell.empty() ? std::ranges::copy(kNullCell, end).out : put_cell(cell, end, written);
      *end++ = ',';
    }
    return static_cast<std::size_t>(end - data);
  });
  out.back() = '\n';
  ++written.rows;
  written.longest_row = std::max(written.longest_row, out.size() - begin);
}

Result<WrittenShare> write_share(const TypedTable& table, std::size_t share, const fs::path& path) {
  constexpr std::size_t kBufferBytes = 1 << 18;
  const ScratchFile file = TRY(ScratchFile::create(path));
  WrittenShare written;
  std::string out;
  const auto flush = [&] {
    replace_invalid_utf8(out);  // A workbook's text has not been checked.
    Result<void> appended = file.append(out);
    out.clear();
    return appended;
  };
  TRY(table.scan(share, [&](PlainRow row) -> Result<void> {
    append_row(row, out, written);
    return out.size() < kBufferBytes ? Result<void>() : flush();
  }));
  TRY(flush());
  return written;
}

}  // namespace

Result<PlainCsv> write_plain_csv(const SourceFile& file, const fs::path& directory,
                                 const Options& options) {
  PlainCsv csv;
  const TypedTable table = TRY(open_table(file, directory / "text", options, csv.caveats));
  csv.columns = table.columns();
  const auto path_of = [&](std::size_t share) { return directory / fmt::format("rows{}", share); };
  std::vector<WrittenShare> shares(table.share_count());
  TRY(parallel_for(shares.size(), shares.size(), [&](std::size_t share) -> Result<void> {
    shares[share] = TRY(write_share(table, share, path_of(share)));
    return {};
  }));

  std::vector<std::string> paths;
  std::size_t line_bytes = std::size_t{1} << 20U;
  for (const WrittenShare& share : shares) {
    paths.push_back(db::sql_text(path_of(paths.size()).native()));
    csv.row_count += share.rows;
    line_bytes = std::max(line_bytes, 2 * share.longest_row);
  }
  std::vector<std::string> types;
  types.reserve(csv.columns.size());
  for (const Column& column : csv.columns) {
    types.push_back(fmt::format("c{}: '{}'", types.size(), db::sql_type(column.type)));
  }
  // To read one file on many threads DuckDB guesses where rows begin, which a line break in a cell
  // can mislead.
  csv.source = fmt::format(
      "read_csv([{}], auto_detect = false, header = false, delim = ',', quote = '\"', "
      "escape = '\"', new_line = '\\n', nullstr = {}, allow_quoted_nulls = false, "
      "max_line_size = {}, buffer_size = {}, parallel = {}, hive_partitioning = false, "
      "columns = {{{}}})",
      join(paths, ", "), db::sql_text(kNullCell), line_bytes, 4 * line_bytes,
      std::ranges::none_of(shares, &WrittenShare::has_line_breaks), join(types, ", "));
  return csv;
}

}  // namespace labport::tables
