// CSV, TSV and other delimited text, as a grid whose parts can be read on many threads.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <memory>

#include "base/scratch_file.h"
#include "base/text.h"
#include "tables/cell_parsing.h"
#include "tables/cell_shape.h"
#include "tables/grid.h"
#include "tables/line_list.h"
#include "tables/reasons.h"
#include "tables/text_dialect.h"
#include "tables/text_sections.h"

namespace labport::tables {
namespace {

// A row is held in memory, several times over.
constexpr std::size_t kLongestLineBytes = std::size_t{32} << 20U;

// A file's text as UTF-8, in a scratch file that is mapped. Unlike the user's, it cannot shrink.
class Utf8Copy {
 public:
  Utf8Copy() = default;
  Utf8Copy(const Utf8Copy&) = delete;
  Utf8Copy& operator=(const Utf8Copy&) = delete;
  Utf8Copy(Utf8Copy&&) = delete;
  Utf8Copy& operator=(Utf8Copy&&) = delete;
  ~Utf8Copy() {
    if (data_ != nullptr) ::munmap(data_, size_);
  }

  static Result<std::shared_ptr<const Utf8Copy>> of(const SourceFile& file, const fs::path& path,
                                                    const Options& options) {
    const ScratchFile out = TRY(ScratchFile::create(path));
    auto copy = std::make_shared<Utf8Copy>();
    std::size_t line_begin = 0;
    TRY(read_as_text(file, options, [&](std::string_view text) -> Result<void> {
      if (const std::size_t end = text.rfind('\n'); end != std::string_view::npos) {
        line_begin = copy->size_ + end;
      } else if (copy->size_ > line_begin + kLongestLineBytes) {
        return fail(kBadTable, "{} has a line of more than {} bytes.", quote(file.name()),
                    kLongestLineBytes);
      }
      copy->size_ += text.size();
      return out.append(text);
    }));
    if (copy->size_ == 0) return fail(kBadTable, "{} is empty.", quote(file.name()));
    const Fd descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    void* data = ::mmap(nullptr, copy->size_, PROT_READ, MAP_SHARED, descriptor.get(), 0);
    if (data == MAP_FAILED) return fail_errno("read a temporary file");
    copy->data_ = static_cast<char*>(data);
    ::unlink(path.c_str());
    return copy;
  }

  [[nodiscard]] std::string_view text() const { return {data_, size_}; }

  // Takes the pages of a range that has been read out of the process's memory. They stay readable.
  void release(std::size_t begin, std::size_t end) const {
    begin -= begin % static_cast<std::size_t>(::getpagesize());
    ::madvise(data_ + begin, end - begin, MADV_DONTNEED);
  }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

// Cuts `text`, from `start`, into ranges of whole rows, and reports the quotes that are not
// regular. Only where there are quotes must the rows be split to find their ends.
Result<std::vector<TextRange>> cut_into_ranges(const Utf8Copy& copy, std::string_view text,
                                               TextPosition start, const TextDialect& dialect,
                                               const Options& options, Caveats& caveats) {
  std::vector<TextRange> ranges;
  LineList stray;
  LineList doubtful;
  for (TextPosition at = start; at.offset < text.size();) {
    TextRange& range = ranges.emplace_back(TextRange{.begin = at});
    range.end = std::min(text.find('\n', at.offset + options.part_bytes), text.size() - 1) + 1;
    const std::string_view lines = text.substr(at.offset, range.end - at.offset);
    if (!lines.contains('"')) {
      at = {.offset = range.end, .line = at.line + count_line_ends(lines)};
    }
    for (RecordSplitter rows(text, dialect, at); at.offset < range.end; at = rows.position()) {
      const Quoting quoting = TRY(rows.read());
      if (quoting == Quoting::stray) stray.add(at.line);
      if (quoting == Quoting::doubtful) doubtful.add(at.line);
      if (quoting != Quoting::cut_off) continue;
      caveats.add_missing_rows(fmt::format(
          "The file ends inside quotes, so it seems cut off. Its last row, line {}, was left out.",
          at.line));
      text = text.substr(0, at.offset);
      break;
    }
    range.end = at.offset;
    copy.release(range.begin.offset, range.end);
  }
  if (!stray.empty()) {
    caveats.warn(fmt::format("Quotation marks that enclose no cell were kept as text, in {}.",
                             stray.shown()));
  }
  if (!doubtful.empty()) {
    caveats.warn(fmt::format(
        "A quoted cell runs from {} over lines that could be rows. If they are, remove the quotes.",
        doubtful.shown()));
  }
  return ranges;
}

// A header above numbers such as 1,5: a spreadsheet writes one column with no separator at all.
bool is_one_column_of_decimal_commas(std::string_view text) {
  constexpr int kSampleLines = 200;
  const std::string_view header = line_at(text, 0);
  if (header.contains(',') || kind_of(trim(header)) != TextKind::text) return false;
  std::size_t at = header.size() + 1;
  for (int lines = 0; at < text.size() && lines < kSampleLines; ++lines) {
    const std::string_view line = line_at(text, at);
    at += line.size() + 1;
    const std::string_view cell = trim(line);
    if (kind_of(cell) != TextKind::blank && !parse_number(cell, DecimalMark::comma)) return false;
  }
  return true;
}

// Excel names the separator in a first line such as "sep=;".
std::optional<char> declared_separator(std::string_view text) {
  const std::string head = to_lower(text.substr(0, 6));
  const bool declares = head.size() == 6 && head.starts_with("sep=") && head.back() == '\n';
  return declares && kSeparators.contains(head[4]) ? std::optional(head[4]) : std::nullopt;
}

}  // namespace

Result<Grid> split_delimited(const SourceFile& file, const fs::path& scratch,
                             const Options& options, Caveats& caveats) {
  const std::shared_ptr<const Utf8Copy> copy = TRY(Utf8Copy::of(file, scratch, options));
  const std::optional<char> declared = declared_separator(copy->text());
  const TextPosition top = declared ? TextPosition{.offset = 6, .line = 2} : TextPosition{};
  const TextRange section = TRY(choose_section(copy->text(), top, options, caveats));
  const std::string_view text = copy->text().substr(0, section.end);
  const std::string_view table = text.substr(section.begin.offset);
  char separator = declared ? *declared : likeliest_separator(table);
  if (separator == ',' && !declared && options.skip_rows.value_or(0) == 0 &&
      options.decimal_mark != DecimalMark::point && is_one_column_of_decimal_commas(table)) {
    separator = kNoSeparator;
    caveats.add({.severity = options.decimal_mark ? Severity::note : Severity::warning,
                 .text = "The file was read as one column of numbers. If its commas part two "
                         "columns, pass `decimal_mark` as point."});
  }
  const TextDialect dialect = dialect_of(table, separator, options);
  if (separator != kNoSeparator) {
    caveats.note(fmt::format("Cells are separated by {}.",
                             separator == '\t' ? "tabs" : quote({&separator, 1})));
  }

  Grid grid{.is_delimited = true, .separator = separator};
  for (const TextRange& range :
       TRY(cut_into_ranges(*copy, text, section.begin, dialect, options, caveats))) {
    const std::size_t last = text.find_last_not_of(std::string{' ', separator}, range.end - 1);
    grid.lacks_last_line_end = last != std::string_view::npos && text[last] != '\n';
    grid.parts.emplace_back([=](const NumberedRowVisitor& visit) -> Result<void> {
      for (RecordSplitter rows(text, dialect, range.begin); rows.position().offset < range.end;) {
        const std::int64_t line = rows.position().line;
        TRY(rows.read());
        TRY(visit(rows.cells(), line));
      }
      copy->release(range.begin.offset, range.end);
      return {};
    });
  }
  return grid;
}

}  // namespace labport::tables
