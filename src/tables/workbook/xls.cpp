// The sheets of an xls workbook, from Excel 2 (BIFF2) to Excel 2003 (BIFF8).
//
// A workbook is a stream of records, in parts that each run from a begin record to an end record:
// first what the sheets share, then each sheet. Before Excel 5, a file is one sheet with no
// container.
//
// FreeXL 2.0 cannot do this job: it drops formulas, gives 1 for #DIV/0!, takes the format 0 "mg/dL"
// for a date, and cannot open a sheet that has a chart.
#include <algorithm>
#include <map>

#include "base/text.h"
#include "tables/reasons.h"
#include "tables/workbook/compound_file.h"
#include "tables/workbook/workbook.h"
#include "tables/workbook/xls_records.h"

namespace labport::tables {
namespace {

// The types of the records that are read. A digit names the version that has that type.
namespace xls_record {
constexpr std::uint16_t kBegin = 0x809, kBegin2 = 0x009, kBegin3 = 0x209, kBegin4 = 0x409;
constexpr std::uint16_t kEnd = 0x00A, kPassword = 0x02F, kCodePage = 0x042, kDateMode = 0x022;
constexpr std::uint16_t kSheet = 0x085, kSharedStrings = 0x0FC, kMerges = 0x0E5;
constexpr std::uint16_t kFormat = 0x41E, kFormat2 = 0x01E;
constexpr std::uint16_t kStyle = 0x0E0, kStyle3 = 0x243, kStyle4 = 0x443;
constexpr std::uint16_t kNumber = 0x203, kNumber2 = 0x003, kInteger2 = 0x002;
constexpr std::uint16_t kRk = 0x27E, kRks = 0x0BD;
constexpr std::uint16_t kText = 0x204, kText2 = 0x004, kRichText = 0x0D6, kSharedText = 0x0FD;
constexpr std::uint16_t kBooleanOrError = 0x205, kBooleanOrError2 = 0x005;
constexpr std::uint16_t kFormula = 0x006, kFormula3 = 0x206, kFormula4 = 0x406;
constexpr std::uint16_t kFormulaText = 0x207, kFormulaText2 = 0x007;
constexpr std::array kCells{
    kNumber,   kNumber2,    kInteger2, kRk,       kRks,      kText,           kText2,
    kRichText, kSharedText, kFormula,  kFormula3, kFormula4, kBooleanOrError, kBooleanOrError2};
constexpr std::array kBegins{kBegin, kBegin2, kBegin3, kBegin4};
}  // namespace xls_record

enum FormulaResult : std::uint8_t { kTextResult, kBooleanResult, kErrorResult, kEmptyResult };

std::string_view boolean_or_error(std::uint8_t value, bool is_error) {
  if (!is_error) return value != 0 ? "true" : "false";
  static const std::map<std::uint8_t, std::string_view> errors{
      {0x07, "#DIV/0!"}, {0x0F, "#VALUE!"}, {0x17, "#REF!"}, {0x1D, "#NAME?"}, {0x24, "#NUM!"}};
  return errors.contains(value) ? errors.at(value) : "#N/A";
}

std::string encoding_of_code_page(std::uint16_t page) {
  if (page == 10'000 || page == 0x8000) return "MACINTOSH";
  return page == 367 || page == 1200 || page == 0x8001 ? "CP1252" : fmt::format("CP{}", page);
}

class XlsWorkbook final : public Workbook {
 public:
  XlsWorkbook(std::string stream, const fs::path& spill_path, const Options& options,
              Transcoder from_utf16)
      : stream_(std::move(stream)),
        options_(options),
        strings_(spill_path),
        from_utf16_(std::move(from_utf16)) {}

  Result<void> open(const std::string& file_name) {
    RecordReader record(stream_, 0);
    TRY(read_version(record, file_name));
    for (auto type = TRY(record.next()); type != xls_record::kEnd; type = TRY(record.next())) {
      if (type == xls_record::kPassword) {
        return fail(kUnsupportedTable, "{} is protected by a password.", quote(file_name));
      }
      TRY(read_shared_record(type, record));
    }
    if (sheets.empty()) {
      sheets.emplace_back("Sheet1");
      sheet_offsets_.push_back(0);
    }
    // In Excel 2, a cell names its format itself.
    for (std::size_t id = 0; version_ == 2 && id < formats_.size(); ++id) {
      style_formats_.push_back(static_cast<std::uint16_t>(id));
    }
    for (const std::uint16_t id : style_formats_) {
      styles.formats.push_back(formats_.contains(id) ? formats_[id] : NumberFormat::built_in(id));
    }
    return strings_.seal();
  }

  Result<void> read_sheet(std::size_t index, Sheet& sheet) override {
    struct CellRecord {
      std::uint16_t row;
      std::uint32_t offset;
    };
    std::vector<CellRecord> cells;
    has_results_ = false;
    RecordReader record(stream_, sheet_offsets_.at(index));
    if (!std::ranges::contains(xls_record::kBegins, TRY(record.next()))) return record.damaged();
    // A chart on the sheet is a part within it, and has cells of its own.
    for (std::size_t depth = 1; depth > 0;) {
      const std::uint16_t type = TRY(record.next());
      if (std::ranges::contains(xls_record::kBegins, type)) ++depth;
      if (type == xls_record::kEnd) --depth;
      if (depth != 1) continue;
      if (type == xls_record::kMerges) TRY(read_merges(record, sheet));
      if (std::ranges::contains(xls_record::kCells, type)) {
        cells.emplace_back(TRY(record.read<std::uint16_t>()),
                           static_cast<std::uint32_t>(record.offset()));
      }
      if (type == xls_record::kFormula) {
        const std::string_view result = TRY(record.bytes(12)).substr(4);
        has_results_ |=
            !result.ends_with("\xFF\xFF") || load<std::uint8_t>(result, 0) != kEmptyResult;
      }
    }
    // Instruments write cells in any order.
    std::ranges::stable_sort(cells, {}, &CellRecord::row);
    for (const CellRecord& cell : cells) TRY(read_cell(RecordReader(stream_, cell.offset), sheet));
    return {};
  }

 private:
  Result<void> read_version(RecordReader& record, const std::string& file_name) {
    constexpr std::uint16_t kBiff8 = 0x600;
    constexpr std::uint16_t kBundleOfSheets = 0x100;
    const std::uint16_t type = TRY(record.next());
    if (!std::ranges::contains(xls_record::kBegins, type)) return record.damaged();
    const int later = TRY(record.read<std::uint16_t>()) == kBiff8 ? 8 : 5;
    version_ = type == xls_record::kBegin ? later : 2 + (type / 0x200);
    if (TRY(record.read<std::uint16_t>()) != kBundleOfSheets) return {};
    return fail(kUnsupportedTable, "{} is an Excel 4 workspace.", quote(file_name));
  }

  // A text whose length comes first, in a field of the type `Length`.
  template <class Length>
  Result<std::string> read_text(RecordReader& record) {
    const std::size_t length = TRY(record.read<Length>());
    if (version_ == 8) return record.unicode_text(length, from_utf16_);
    const std::string_view bytes = TRY(record.bytes(length));
    if (is_ascii(bytes)) return std::string(bytes);
    if (!from_code_page_) {
      if (encoding_.empty() && !options_.encoding) {
        return fail(kBadEncoding,
                    "This old workbook does not name the encoding of its text. Pass its "
                    "`encoding`, such as \"windows-1252\".");
      }
      from_code_page_ = TRY(Transcoder::from(options_.encoding.value_or(encoding_)));
    }
    std::string text;
    TRY(from_code_page_->append(bytes, text));
    return text;
  }

  Result<void> read_shared_record(std::uint16_t type, RecordReader& record) {
    using namespace xls_record;  // NOLINT(google-build-using-namespace)
    if (type == kCodePage) encoding_ = encoding_of_code_page(TRY(record.read<std::uint16_t>()));
    if (type == kDateMode) styles.from_1904 = TRY(record.read<std::uint16_t>()) != 0;
    if (type == kFormat || type == kFormat2) return read_format(type, record);
    if (type == kSheet) return read_sheet_entry(record);
    if (type == kSharedStrings) return read_shared_strings(record);
    if (type == kStyle) {
      style_formats_.push_back(load<std::uint16_t>(TRY(record.bytes(4)), 1));
    } else if (type == kStyle3 || type == kStyle4) {
      style_formats_.push_back(load<std::uint8_t>(TRY(record.bytes(2)), 1));
    }
    return style_formats_.size() > UINT16_MAX ? record.damaged() : Result<void>();
  }

  // Before Excel 5, formats are numbered by their order.
  Result<void> read_format(std::uint16_t type, RecordReader& record) {
    auto id = static_cast<std::uint16_t>(formats_.size());
    if (type == xls_record::kFormat) {
      const auto stated = TRY(record.read<std::uint16_t>());
      if (version_ >= 5) id = stated;
    }
    constexpr std::size_t kLongestCode = 1024;  // Excel allows 255 characters.
    const std::string code =
        TRY(version_ == 8 ? read_text<std::uint16_t>(record) : read_text<std::uint8_t>(record));
    if (code.size() > kLongestCode) return record.damaged();
    formats_[id] = NumberFormat::of_code(code);
    return {};
  }

  Result<void> read_sheet_entry(RecordReader& record) {
    const auto offset = TRY(record.read<std::uint32_t>());
    const bool hidden = (TRY(record.read<std::uint8_t>()) & 3U) != 0;
    const bool has_cells = TRY(record.read<std::uint8_t>()) == 0;  // It is no chart or macro.
    if (!has_cells) return {};
    sheets.emplace_back(TRY(read_text<std::uint8_t>(record)), hidden);
    sheet_offsets_.push_back(offset);
    return {};
  }

  Result<void> read_shared_strings(RecordReader& record) {
    const auto count = load<std::uint32_t>(TRY(record.bytes(8)), 1);
    while (TRY(record.has_more())) {
      // Were the count not checked, cells could get their neighbours' texts.
      if (strings_.size() == count) return record.damaged();
      TRY(strings_.add(TRY(read_text<std::uint16_t>(record))));
    }
    return {};
  }

  static Result<void> read_merges(RecordReader& record, Sheet& sheet) {
    for (auto left = TRY(record.read<std::uint16_t>()); left > 0; --left) {
      const auto [top, bottom, first, last] = TRY(record.read<std::array<std::uint16_t, 4>>());
      TRY(sheet.add_merge({.first = {top, first}, .last = {bottom, last}}));
    }
    return {};
  }

  Result<void> read_cell(RecordReader record, Sheet& sheet) {
    using namespace xls_record;  // NOLINT(google-build-using-namespace)
    const std::uint16_t type = TRY(record.next());
    const auto [row, column] = TRY(record.read<std::array<std::uint16_t, 2>>());
    CellPosition at{.row = row, .column = column};
    const bool has_oldest_layout = type < kFormula || (type == kFormula && version_ == 2);
    std::size_t style = has_oldest_layout ? load<std::uint8_t>(TRY(record.bytes(3)), 1) & 0x3FU
                                          : TRY(record.read<std::uint16_t>());
    switch (type) {
      case kInteger2:
        return sheet.add_number(at, TRY(record.read<std::uint16_t>()), style);
      case kNumber:
      case kNumber2:
        return sheet.add_number(at, TRY(record.read<double>()), style);
      case kRk:
      case kRks:
        for (;; ++at.column) {
          TRY(sheet.add_number(at, decode_rk(TRY(record.read<std::uint32_t>())), style));
          if (type == kRk) return {};
          style = TRY(record.read<std::uint16_t>());
          // The last field is no style, but the last column.
          if (record.bytes_left() == 0)
            return style == at.column ? Result<void>() : record.damaged();
        }
      case kText2:
        return sheet.add_text(at, TRY(read_text<std::uint8_t>(record)));
      case kText:
      case kRichText:
        return sheet.add_text(at, TRY(read_text<std::uint16_t>(record)));
      case kSharedText: {
        const auto index = TRY(record.read<std::uint32_t>());
        if (index >= strings_.size()) return record.damaged();
        return sheet.add_text(at, TRY(strings_.at(index)));
      }
      case kBooleanOrError:
      case kBooleanOrError2: {
        const auto [value, is_error] = TRY(record.read<std::array<std::uint8_t, 2>>());
        return sheet.add_text(at, boolean_or_error(value, is_error != 0));
      }
      default:
        return read_formula(record, at, style, sheet);
    }
  }

  // A result is a double, unless its last two bytes are 0xFF. Then its first byte says what it is.
  Result<void> read_formula(RecordReader& record, CellPosition at, std::size_t style,
                            Sheet& sheet) {
    constexpr unsigned kAlwaysAndOnOpening = 3;  // When to calculate. Libraries ask for both.
    const std::string_view result = TRY(record.bytes(8));
    const bool unchecked =
        (TRY(record.read<std::uint8_t>()) & kAlwaysAndOnOpening) == kAlwaysAndOnOpening;
    if (!result.ends_with("\xFF\xFF")) {
      const auto value = load<double>(result, 0);
      return unchecked ? sheet.add_unchecked_result(at, value, style)
                       : sheet.add_number(at, value, style);
    }
    const auto kind = load<std::uint8_t>(result, 0);
    if (kind == kEmptyResult) return has_results_ ? Result<void>() : sheet.add_uncalculated(at);
    if (kind != kTextResult) {
      return sheet.add_text(at,
                            boolean_or_error(load<std::uint8_t>(result, 2), kind == kErrorResult));
    }
    // The text has a record of its own, after any that the formula shares with other cells.
    for (int skipped = 0; skipped < 4; ++skipped) {
      const std::uint16_t type = TRY(record.next());
      if (type == xls_record::kFormulaText) {
        return sheet.add_text(at, TRY(read_text<std::uint16_t>(record)));
      }
      if (type == xls_record::kFormulaText2) {
        return sheet.add_text(at, TRY(read_text<std::uint8_t>(record)));
      }
      if (type == xls_record::kEnd || std::ranges::contains(xls_record::kCells, type)) break;
    }
    return sheet.add_uncalculated(at);
  }

  std::string stream_;
  const Options& options_;
  int version_ = 0;  // Of BIFF.
  SharedStrings strings_;
  Transcoder from_utf16_;
  std::string encoding_;  // Of text before Excel 97.
  std::optional<Transcoder> from_code_page_;
  std::map<std::uint16_t, NumberFormat> formats_;
  std::vector<std::uint16_t> style_formats_;
  std::vector<std::size_t> sheet_offsets_;
  // Some formula of the sheet gives more than "", which is what libraries store for all.
  bool has_results_ = false;
};

}  // namespace

Result<std::unique_ptr<Workbook>> open_xls(const SourceFile& file, const fs::path& spill_path,
                                           const Options& options) {
  // The records are held in memory.
  constexpr std::size_t kMostBytes = std::size_t{256} << 20U;
  if (file.stamp().size > kMostBytes) {
    return fail(kUnsupportedTable, "{} is an xls workbook of more than {} bytes.",
                quote(file.name()), kMostBytes);
  }
  const bool has_container = TRY(file.read_text(0, 4)) == kCompoundFileSignature;
  std::string stream =
      TRY(has_container ? read_workbook_stream(file) : file.read_text(0, file.stamp().size));
  Transcoder from_utf16 = TRY(Transcoder::from("UTF-16LE"));
  auto book =
      std::make_unique<XlsWorkbook>(std::move(stream), spill_path, options, std::move(from_utf16));
  TRY(book->open(file.name()));
  return book;
}

}  // namespace labport::tables
