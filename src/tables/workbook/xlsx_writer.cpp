#include "tables/workbook/xlsx_writer.h"

#include <zip.h>

#include <array>
#include <charconv>
#include <map>
#include <pugixml.hpp>

#include "base/reasons.h"
#include "base/scratch_file.h"
#include "tables/workbook/sheet.h"

namespace labport::tables {
namespace {

constexpr const char* kSheetNamespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr std::string_view kOfficeSchemas = "http://schemas.openxmlformats.org/officeDocument/2006";
constexpr std::string_view kXmlDeclaration =
    R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

using XmlAttributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add_element(pugi::xml_node parent, const char* name, XmlAttributes attributes = {}) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  return element;
}

void append_xml(pugi::xml_node node, std::string& out) {
  struct Appender final : pugi::xml_writer {
    explicit Appender(std::string& into) : text(&into) {}
    void write(const void* data, std::size_t size) override {
      text->append(static_cast<const char*>(data), size);
    }
    std::string* text;
  } appender(out);
  node.print(appender, "", pugi::format_raw, pugi::encoding_utf8);
}

std::string part_text(const pugi::xml_document& document) {
  std::string text(kXmlDeclaration);
  append_xml(document.root(), text);
  return text;
}

// The character at the start of `text`, if XML cannot hold it. A parser reads CR as a line feed.
std::optional<unsigned> barred_from_xml(std::string_view text) {
  if (text.starts_with("\uFFFE")) return 0xFFFE;
  if (text.starts_with("\uFFFF")) return 0xFFFF;
  const unsigned first = text.empty() ? ' ' : static_cast<unsigned char>(text.front());
  return first < ' ' && first != '\t' && first != '\n' ? std::optional(first) : std::nullopt;
}

// Whether a reader would take the start of `text` for an escape. LibreOffice also takes fewer than
// four digits, and the closing _ may be the start of the next character's escape.
bool resembles_escape(std::string_view text) {
  if (!text.starts_with("_x")) return false;
  const std::size_t end = text.substr(0, 7).find_first_not_of(kHexDigits, 2);
  return end > 2 && end < 7 && (text[end] == '_' || barred_from_xml(text.substr(end)));
}

std::string styles_part() {
  // By CellStyle. Ids below 164 are built in: 1 is "0", and 49 is text.
  constexpr int kFirstOwnId = 164;
  constexpr std::array kBuiltInIds{0, 49, 49, 1};
  constexpr std::array kOwnFormats{"yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd hh:mm:ss.000",
                                   R"(yyyy-mm-dd hh:mm:ss" UTC")",
                                   R"(yyyy-mm-dd hh:mm:ss.000" UTC")"};
  pugi::xml_document document;
  const pugi::xml_node styles =
      add_element(document.root(), "styleSheet", {{"xmlns", kSheetNamespace}});
  std::vector<int> ids(kBuiltInIds.begin(), kBuiltInIds.end());
  const pugi::xml_node formats = add_element(styles, "numFmts");
  for (int id = kFirstOwnId; const char* code : kOwnFormats) {
    add_element(formats, "numFmt", {{"numFmtId", std::to_string(id)}, {"formatCode", code}});
    ids.push_back(id++);
  }
  const pugi::xml_node fonts = add_element(styles, "fonts");
  for (const bool is_bold : {false, true}) {
    const pugi::xml_node font = add_element(fonts, "font");
    if (is_bold) add_element(font, "b");
    add_element(font, "sz", {{"val", "11"}});
    add_element(font, "name", {{"val", "Calibri"}});
  }
  // Excel expects these two fills, used or not.
  const pugi::xml_node fills = add_element(styles, "fills");
  for (const char* pattern : {"none", "gray125"}) {
    add_element(add_element(fills, "fill"), "patternFill", {{"patternType", pattern}});
  }
  add_element(add_element(styles, "borders"), "border");
  const auto add_format = [](pugi::xml_node list, int id, bool is_bold) {
    return add_element(list, "xf",
                       {{"numFmtId", std::to_string(id)},
                        {"fontId", is_bold ? "1" : "0"},
                        {"fillId", "0"},
                        {"borderId", "0"},
                        {"applyNumberFormat", "1"},
                        {"applyFont", "1"}});
  };
  add_format(add_element(styles, "cellStyleXfs"), 0, false);
  const pugi::xml_node cell_formats = add_element(styles, "cellXfs");
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const bool is_heading = i == std::to_underlying(CellStyle::heading);
    add_format(cell_formats, ids[i], is_heading).append_attribute("xfId") = 0;
  }
  add_element(add_element(styles, "cellStyles"), "cellStyle",
              {{"name", "Normal"}, {"xfId", "0"}, {"builtinId", "0"}});
  return part_text(document);
}

std::string sheet_part_name(std::size_t index) {
  return fmt::format("worksheets/sheet{}.xml", index + 1);
}

// Each link is a kind and a target. Their ids are rId1, rId2 and so on.
std::string links_part(const std::vector<std::pair<std::string, std::string>>& links) {
  pugi::xml_document document;
  const pugi::xml_node list =
      add_element(document.root(), "Relationships",
                  {{"xmlns", "http://schemas.openxmlformats.org/package/2006/relationships"}});
  for (int number = 1; const auto& [kind, target] : links) {
    add_element(list, "Relationship",
                {{"Id", fmt::format("rId{}", number++)},
                 {"Type", fmt::format("{}/relationships/{}", kOfficeSchemas, kind)},
                 {"Target", target}});
  }
  return part_text(document);
}

std::string content_types_part(std::size_t sheet_count) {
  pugi::xml_document document;
  const pugi::xml_node types =
      add_element(document.root(), "Types",
                  {{"xmlns", "http://schemas.openxmlformats.org/package/2006/content-types"}});
  add_element(types, "Default",
              {{"Extension", "rels"},
               {"ContentType", "application/vnd.openxmlformats-package.relationships+xml"}});
  add_element(types, "Default", {{"Extension", "xml"}, {"ContentType", "application/xml"}});
  const auto add_type = [&](const std::string& part, std::string_view type) {
    add_element(types, "Override",
                {{"PartName", '/' + part},
                 {"ContentType",
                  fmt::format("application/vnd.openxmlformats-officedocument.{}+xml", type)}});
  };
  add_type(kApplicationPart, "extended-properties");
  add_type("xl/workbook.xml", "spreadsheetml.sheet.main");
  add_type("xl/styles.xml", "spreadsheetml.styles");
  for (std::size_t i = 0; i < sheet_count; ++i) {
    add_type("xl/" + sheet_part_name(i), "spreadsheetml.worksheet");
  }
  return part_text(document);
}

// Every part but the sheets, by name.
std::map<std::string, std::string> small_parts(std::span<const SheetFile> sheets,
                                               std::string_view application) {
  pugi::xml_document book;
  const pugi::xml_node workbook = add_element(
      book.root(), "workbook",
      {{"xmlns", kSheetNamespace}, {"xmlns:r", fmt::format("{}/relationships", kOfficeSchemas)}});
  add_element(add_element(workbook, "bookViews"), "workbookView");
  const pugi::xml_node list = add_element(workbook, "sheets");
  std::vector<std::pair<std::string, std::string>> links;
  for (const SheetFile& sheet : sheets) {
    links.emplace_back("worksheet", sheet_part_name(links.size()));
    const std::string number = std::to_string(links.size());
    add_element(list, "sheet",
                {{"name", sheet.name}, {"sheetId", number}, {"r:id", "rId" + number}});
  }
  links.emplace_back("styles", "styles.xml");

  pugi::xml_document about;
  add_element(about.root(), "Properties",
              {{"xmlns", fmt::format("{}/extended-properties", kOfficeSchemas)}})
      .append_child("Application")
      .text()
      .set(application.data(), application.size());

  return {{"[Content_Types].xml", content_types_part(sheets.size())},
          {"_rels/.rels", links_part({{"officeDocument", "xl/workbook.xml"},
                                      {"extended-properties", kApplicationPart}})},
          {kApplicationPart, part_text(about)},
          {"xl/_rels/workbook.xml.rels", links_part(links)},
          {"xl/styles.xml", styles_part()},
          {"xl/workbook.xml", part_text(book)}};
}

}  // namespace

std::string escaped_cell_text(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  while (!text.empty()) {
    const std::optional<unsigned> unit = resembles_escape(text) ? '_' : barred_from_xml(text);
    if (unit) {
      escaped += fmt::format("_x{:04X}_", *unit);
    } else {
      escaped += text.front();
    }
    text.remove_prefix(unit > 0x7FU ? 3 : 1);
  }
  return escaped;
}

std::string unescaped_cell_text(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    unsigned unit = 0;
    const bool is_escape = text.starts_with("_x") && text.size() >= 7 && text[6] == '_' &&
                           std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6];
    if (is_escape && unit > 0x7F) {
      plain += unit == 0xFFFE ? "\uFFFE" : "\uFFFF";
    } else {
      plain += is_escape ? static_cast<char>(unit) : text.front();
    }
    text.remove_prefix(is_escape ? 7 : 1);
  }
  return plain;
}

struct SheetWriter::State {
  ScratchFile file;
  std::string unwritten;
  std::uint32_t row_index = 0;
  pugi::xml_document document;
  pugi::xml_node row = document.append_child("row");

  pugi::xml_node add_cell(std::size_t column, CellStyle style) {
    pugi::xml_node cell = row.append_child("c");
    const CellPosition at{.row = row_index, .column = static_cast<std::uint32_t>(column)};
    cell.append_attribute("r") = at.name().c_str();
    if (style != CellStyle::general) {
      cell.append_attribute("s") = std::to_string(std::to_underlying(style)).c_str();
    }
    return cell;
  }
};

SheetWriter::SheetWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
SheetWriter::SheetWriter(SheetWriter&&) noexcept = default;
SheetWriter::~SheetWriter() = default;

Result<SheetWriter> SheetWriter::create(const fs::path& path, std::span<const std::size_t> widths) {
  pugi::xml_document head;
  add_element(
      add_element(add_element(head.root(), "sheetViews"), "sheetView", {{"workbookViewId", "0"}}),
      "pane",
      {{"ySplit", "1"}, {"topLeftCell", "A2"}, {"activePane", "bottomLeft"}, {"state", "frozen"}});
  const pugi::xml_node columns = add_element(head.root(), "cols");
  for (int number = 1; const std::size_t width : widths) {
    const std::string at = std::to_string(number++);
    add_element(columns, "col",
                {{"min", at}, {"max", at}, {"width", std::to_string(width)}, {"customWidth", "1"}});
  }
  // pugixml prints only whole elements, so the two that stay open are written as text.
  std::string text = fmt::format(R"({}<worksheet xmlns="{}">)", kXmlDeclaration, kSheetNamespace);
  append_xml(head.root(), text);
  ScratchFile file = TRY(ScratchFile::create(path));
  return SheetWriter(std::make_unique<State>(std::move(file), text + "<sheetData>"));
}

void SheetWriter::add_text(std::size_t column, std::string_view text, CellStyle style) {
  pugi::xml_node cell = state_->add_cell(column, style);
  cell.append_attribute("t") = "inlineStr";
  pugi::xml_node value = cell.append_child("is").append_child("t");
  if (text.find_first_of(" \t\n") != std::string_view::npos) {
    value.append_attribute("xml:space") = "preserve";
  }
  value.text() = escaped_cell_text(text).c_str();
}

void SheetWriter::add_number(std::size_t column, double number, CellStyle style) {
  state_->add_cell(column, style).append_child("v").text() = fmt::to_string(number).c_str();
}

void SheetWriter::add_boolean(std::size_t column, bool flag) {
  pugi::xml_node cell = state_->add_cell(column, CellStyle::general);
  cell.append_attribute("t") = "b";
  cell.append_child("v").text() = flag ? "1" : "0";
}

Result<void> SheetWriter::end_row() {
  constexpr std::size_t kBufferBytes = 1 << 18;
  State& state = *state_;
  state.row.append_attribute("r") = std::to_string(++state.row_index).c_str();
  append_xml(state.row, state.unwritten);
  state.document.reset();
  state.row = state.document.append_child("row");
  if (state.unwritten.size() < kBufferBytes) return {};
  return state.file.append(std::exchange(state.unwritten, {}));
}

Result<void> SheetWriter::finish() {
  return state_->file.append(state_->unwritten + "</sheetData></worksheet>");
}

Result<void> write_xlsx(const fs::path& path, std::span<const SheetFile> sheets,
                        std::string_view application) {
  constexpr zip_uint32_t kFastestDeflate = 1;
  const std::map<std::string, std::string> parts = small_parts(sheets, application);
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open(path.c_str(), ZIP_CREATE | ZIP_EXCL, nullptr), zip_discard);
  if (!archive) return fail_errno("create the workbook");
  const auto failure = [&] {
    const bool is_full = zip_error_code_system(zip_get_error(archive.get())) == ENOSPC;
    return fail(is_full ? kDiskFull : kIoError, "Could not write the workbook: {}.",
                zip_strerror(archive.get()));
  };
  const auto add = [&](const std::string& name, zip_source_t* source) -> Result<void> {
    const zip_int64_t index =
        source != nullptr ? zip_file_add(archive.get(), name.c_str(), source, 0) : -1;
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(archive.get(), static_cast<zip_uint64_t>(index),
                                              ZIP_CM_DEFLATE, kFastestDeflate) != 0) {
      return failure();
    }
    return {};
  };
  for (const auto& [name, text] : parts) {
    TRY(add(name, zip_source_buffer(archive.get(), text.data(), text.size(), 0)));
  }
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    TRY(add("xl/" + sheet_part_name(i),
            zip_source_file(archive.get(), sheets[i].path.c_str(), 0, ZIP_LENGTH_TO_END)));
  }
  if (zip_close(archive.get()) != 0) return failure();
  std::ignore = archive.release();  // zip_close() has freed it.
  return {};
}

}  // namespace labport::tables
