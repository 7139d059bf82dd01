// The sheets of an xlsx workbook (ECMA-376, part 1), each parsed once as it inflates.
#include <algorithm>
#include <charconv>
#include <map>

#include "base/text.h"
#include "base/transcoder.h"
#include "tables/reasons.h"
#include "tables/workbook/workbook.h"
#include "tables/workbook/xlsx_package.h"

namespace labport::tables {
namespace {

constexpr std::size_t kEscapeLength = 7;

// The UTF-16 unit of an escape such as _x000A_ at the start of `text`. A NUL stays escaped.
std::optional<std::uint16_t> escaped_unit(std::string_view text) {
  if (text.size() < kEscapeLength || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  std::uint16_t unit = 0;
  const bool whole = std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6];
  return whole && unit != 0 ? std::optional(unit) : std::nullopt;
}

// Decodes the escapes by which a workbook holds characters that XML cannot.
class Unescaper {
 public:
  explicit Unescaper(Transcoder from_utf16) : from_utf16_(std::move(from_utf16)) {}

  // The view is of `text`, or lasts until the next call.
  std::string_view operator()(std::string_view text) {
    if (!text.contains("_x")) return text;
    plain_.clear();
    while (!text.empty()) {
      std::string units;
      for (auto rest = text; const auto unit = escaped_unit(rest);
           rest.remove_prefix(kEscapeLength)) {
        units += {static_cast<char>(*unit & 0xFFU), static_cast<char>(*unit >> 8U)};
        const bool is_half_of_pair = (*unit & 0xFC00U) == 0xD800U;
        if (!is_half_of_pair || units.size() > 2) break;
      }
      const std::size_t used = units.empty() ? 0 : from_utf16_.append(units, plain_).value_or(0);
      if (used == 0) plain_ += text.front();
      text.remove_prefix(used == 0 ? 1 : used / 2 * kEscapeLength);
      // One line end, as in a text file.
      if (plain_.ends_with("\r\n")) plain_.erase(plain_.size() - 2, 1);
    }
    return plain_;
  }

 private:
  Transcoder from_utf16_;
  std::string plain_;
};

// Gathers the text of a value or a string, plain or in formatted runs, without phonetic guides.
class ValueText {
 public:
  void start(std::string_view name) {
    if (name == "rPh") in_guide_ = true;
    wanted_ = !in_guide_ && (name == "v" || name == "t");
  }

  void end(std::string_view name) {
    if (name == "rPh") in_guide_ = false;
    wanted_ = false;
  }

  Result<void> append(std::string_view piece) {
    constexpr std::size_t kMostBytes = 1 << 20;  // Excel allows 32,767 characters.
    if (wanted_) text += piece;
    if (text.size() <= kMostBytes) return {};
    return fail(kUnsupportedTable, "A cell of the workbook has more than {} bytes.", kMostBytes);
  }

  std::string text;

 private:
  bool in_guide_ = false;
  bool wanted_ = false;
};

// Such as C7.
std::optional<CellPosition> parse_position(std::string_view name) {
  std::uint32_t column = 0;
  for (int i = 0; i < 3 && !name.empty() && name.front() >= 'A' && name.front() <= 'Z'; ++i) {
    column = (column * 26) + static_cast<std::uint32_t>(name.front() - 'A' + 1);
    name.remove_prefix(1);
  }
  const std::int64_t row = parse_integer(name).value_or(0);
  if (column == 0 || row < 1 || row > INT32_MAX) return std::nullopt;
  return CellPosition{.row = static_cast<std::uint32_t>(row - 1), .column = column - 1};
}

std::unexpected<Error> bad_position(std::string_view name) {
  return fail(kBadTable, "The workbook is damaged: {} names no cell or row.", quote(name));
}

// Such as A2:A4, or one cell.
Result<CellRange> parse_range(std::string_view name) {
  const auto first = parse_position(name.substr(0, name.find(':')));
  const auto last = parse_position(name.substr(name.find(':') + 1));
  if (!first || !last) return bad_position(name);
  return CellRange{.first = *first, .last = *last};
}

bool is_true(std::string_view flag) { return flag == "1" || flag == "true"; }
bool is_false(std::string_view flag) { return flag == "0" || flag == "false"; }

// Turns the events of a sheet's part into cells.
class SheetPartReader {
 public:
  SheetPartReader(Sheet& sheet, SharedStrings& strings, Unescaper& unescape, bool is_uncalculated)
      : sheet_(sheet), strings_(strings), unescape_(unescape), is_uncalculated_(is_uncalculated) {}

  Result<void> start(const XmlTag& tag) {
    if (in_cell_) {
      value_.start(tag.name);
      return tag.name == "f" ? start_formula(tag) : Result<void>();
    }
    if (tag.name == "c" && in_row_) return start_cell(tag);
    if (tag.name == "row") return start_row(tag);
    if (tag.name == "mergeCell") return sheet_.add_merge(TRY(parse_range(tag["ref"])));
    return {};
  }

  Result<void> end(std::string_view name) {
    value_.end(name);
    if (name == "row" && std::exchange(in_row_, false)) ++at_.row;
    if (name != "c" || !std::exchange(in_cell_, false)) return {};
    TRY(add_cell());
    ++at_.column;
    return {};
  }

  Result<void> text(std::string_view piece) { return value_.append(piece); }

 private:
  // A row or a cell that does not say where it is follows the one before.
  Result<void> start_row(const XmlTag& tag) {
    in_row_ = true;
    at_.column = 0;
    const std::string_view name = tag["r"];
    if (name.empty()) return {};
    const std::int64_t number = parse_integer(name).value_or(0);
    if (number < 1 || number > INT32_MAX) return bad_position(name);
    at_.row = static_cast<std::uint32_t>(number - 1);
    return {};
  }

  Result<void> start_cell(const XmlTag& tag) {
    if (const std::string_view name = tag["r"]; !name.empty()) {
      const std::optional<CellPosition> position = parse_position(name);
      if (!position) return bad_position(name);
      at_ = *position;
    }
    in_cell_ = true;
    type_ = tag["t"];
    style_ = static_cast<std::size_t>(parse_integer(tag["s"]).value_or(0));
    is_formula_ = at_.column < array_ends_.size() && at_.row < array_ends_[at_.column];
    value_.text.clear();
    return {};
  }

  // Of the cells that an array formula fills, only the first has the formula.
  Result<void> start_formula(const XmlTag& tag) {
    is_formula_ = true;
    if (tag["t"] != "array" || tag["ref"].empty()) return {};
    const auto [first, last] = TRY(parse_range(tag["ref"]));
    array_ends_.resize(std::max<std::size_t>(array_ends_.size(), last.column + 1));
    for (std::uint32_t i = first.column; i <= last.column; ++i) array_ends_[i] = last.row + 1;
    return {};
  }

  Result<void> add_cell() {
    const std::string& value = value_.text;
    if (value.empty()) {
      // A formula may well give "".
      const bool lacks_result = is_formula_ && (type_ != "str" || is_uncalculated_);
      return lacks_result ? sheet_.add_uncalculated(at_) : Result<void>();
    }
    if (type_ == "s") {
      const auto index = static_cast<std::size_t>(parse_integer(value).value_or(-1));
      if (index < strings_.size()) return sheet_.add_text(at_, TRY(strings_.at(index)));
      return fail(kBadTable, "The workbook lacks the text of cell {}.", at_.name());
    }
    if (type_ == "b") return sheet_.add_text(at_, is_false(value) ? "false" : "true");
    if (type_ == "d") return sheet_.add_iso_date(at_, value);
    const auto number = type_.empty() || type_ == "n" ? parse_finite(value) : std::nullopt;
    if (!number) return sheet_.add_text(at_, unescape_(value));
    return is_formula_ && is_uncalculated_ ? sheet_.add_unchecked_result(at_, *number, style_)
                                           : sheet_.add_number(at_, *number, style_);
  }

  Sheet& sheet_;
  SharedStrings& strings_;
  Unescaper& unescape_;
  bool is_uncalculated_;
  std::vector<std::uint32_t> array_ends_;  // By column, the row after its latest array formula.

  bool in_row_ = false;
  bool in_cell_ = false;
  CellPosition at_;
  std::string type_;
  std::size_t style_ = 0;
  bool is_formula_ = false;
  ValueText value_;
};

class XlsxWorkbook final : public Workbook {
 public:
  XlsxWorkbook(XlsxPackage package, const fs::path& spill_path, Transcoder from_utf16)
      : package_(std::move(package)), strings_(spill_path), unescape_(std::move(from_utf16)) {}

  Result<void> open(const std::string& file_name) {
    std::string main = "xl/workbook.xml";
    for (const PartLink& link : TRY(package_.links_of(""))) {
      if (link.kind == "officeDocument") main = link.part;
    }
    if (main.ends_with(".bin")) {
      return fail(kUnsupportedTable, "{} is a binary (xlsb) workbook.", quote(file_name));
    }
    if (package_.has(main)) TRY(read_index(main));
    if (sheets.empty()) {
      return fail(kUnsupportedTable, "{} is a ZIP archive with no Excel workbook in it.",
                  quote(file_name));
    }
    for (const PartLink& link : TRY(package_.links_of(main))) {
      parts_[link.id] = link.part;
      if (link.kind == "styles") TRY(read_styles(link.part));
      // Some writers link to a table of strings that they did not need, and left out.
      if (link.kind == "sharedStrings" && package_.has(link.part)) TRY(read_strings(link.part));
    }
    return strings_.seal();
  }

  Result<void> read_sheet(std::size_t index, Sheet& sheet) override {
    const auto part = parts_.find(sheet_ids_.at(index));
    if (part == parts_.end()) {
      return fail(kBadTable, "The workbook lacks its sheet {}.", quote(sheets[index].name));
    }
    SheetPartReader reader(sheet, strings_, unescape_, is_uncalculated_);
    return package_.parse(part->second,
                          {.start = [&](const XmlTag& tag) { return reader.start(tag); },
                           .end = [&](std::string_view name) { return reader.end(name); },
                           .text = [&](std::string_view text) { return reader.text(text); }});
  }

 private:
  Result<void> read_index(const std::string& part) {
    const auto start = [&](const XmlTag& tag) -> Result<void> {
      if (tag.name == "workbookPr") styles.from_1904 |= is_true(tag["date1904"]);
      if (tag.name == "calcPr") {
        is_uncalculated_ = is_true(tag["fullCalcOnLoad"]) || is_false(tag["calcOnSave"]) ||
                           is_false(tag["calcCompleted"]);
      }
      if (tag.name != "sheet") return {};
      sheets.emplace_back(std::string(unescape_(tag["name"])),
                          to_lower(tag["state"]).ends_with("hidden"));
      sheet_ids_.emplace_back(tag["id"]);
      return package_.count_kept(tag["name"].size() + tag["id"].size());
    };
    return package_.parse(part, {.start = start});
  }

  Result<void> read_styles(const std::string& part) {
    std::map<std::int64_t, NumberFormat> custom;
    std::string list;  // Other lists have elements of the same names.
    const auto start = [&](const XmlTag& tag) -> Result<void> {
      if (tag.name == "numFmts" || tag.name == "cellXfs") list = tag.name;
      const std::int64_t id = parse_integer(tag["numFmtId"]).value_or(0);
      if (list == "numFmts" && tag.name == "numFmt") {
        custom[id] = NumberFormat::of_code(unescape_(tag["formatCode"]));
        return package_.count_kept(tag["formatCode"].size());
      }
      if (list != "cellXfs" || tag.name != "xf") return {};
      styles.formats.push_back(custom.contains(id) ? custom[id] : NumberFormat::built_in(id));
      return package_.count_kept(styles.formats.back().unit.size());
    };
    const auto end = [&](std::string_view name) -> Result<void> {
      if (name == list) list.clear();
      return {};
    };
    return package_.parse(part, {.start = start, .end = end});
  }

  Result<void> read_strings(const std::string& part) {
    ValueText value;
    const auto start = [&](const XmlTag& tag) -> Result<void> {
      if (tag.name == "si") value.text.clear();
      value.start(tag.name);
      return {};
    };
    const auto end = [&](std::string_view name) {
      value.end(name);
      return name == "si" ? strings_.add(unescape_(value.text)) : Result<void>();
    };
    const auto text = [&](std::string_view piece) { return value.append(piece); };
    return package_.parse(part, {.start = start, .end = end, .text = text});
  }

  XlsxPackage package_;
  SharedStrings strings_;
  Unescaper unescape_;
  std::vector<std::string> sheet_ids_;
  std::map<std::string, std::string> parts_;  // By the id of their link.
  bool is_uncalculated_ = false;  // Its writer asks for every formula to be calculated on opening.
};

}  // namespace

Result<std::unique_ptr<Workbook>> open_xlsx(const SourceFile& file, const fs::path& spill_path,
                                            const Options& options) {
  XlsxPackage package = TRY(XlsxPackage::open(file, options));
  Transcoder from_utf16 = TRY(Transcoder::from("UTF-16LE"));
  auto book = std::make_unique<XlsxWorkbook>(std::move(package), spill_path, std::move(from_utf16));
  TRY(book->open(file.name()));
  return book;
}

}  // namespace labport::tables
