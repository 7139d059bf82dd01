#include "app/commands/terminal_output.h"

#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

namespace labport::app {
namespace {

// C0 controls become \x1B and the like. DEL and the C1 controls, which JSON may hold unescaped,
// become \u009B and the like, so that JSON stays valid.
std::string escaped(std::string_view text, std::string_view kept = "") {
  std::string valid(text);
  replace_invalid_utf8(valid);
  std::string safe;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    if (byte == 0xC2 && static_cast<unsigned char>(valid[i + 1]) < 0xA0) {
      safe += fmt::format("\\u{:04X}", static_cast<unsigned char>(valid[++i]));
    } else if (byte == 0x7F) {
      safe += "\\u007F";
    } else if (byte < ' ' && !kept.contains(valid[i])) {
      safe += fmt::format("\\x{:02X}", byte);
    } else {
      safe += valid[i];
    }
  }
  return safe;
}

// A scalar, or something short enough to stand beside its key.
bool fits_a_line(const json::value& value) {
  constexpr std::size_t kShort = 60;
  if (const json::object* object = value.if_object()) return object->empty();
  const json::array* list = value.if_array();
  return list == nullptr || (std::ranges::all_of(*list, &json::value::is_primitive) &&
                             to_text(value).size() <= kShort);
}

bool is_table(const json::array& list) {
  return std::ranges::all_of(list, [&](const json::value& item) {
    const json::object* row = item.if_object();
    const auto key = &json::key_value_pair::key;
    return row != nullptr && !row->empty() &&
           std::ranges::equal(*row, list.front().as_object(), {}, key, key) &&
           std::ranges::all_of(*row, [](const auto& cell) { return fits_a_line(cell.value()); });
  });
}

std::string table_of(const json::array& list, const std::string& indent) {
  std::vector<std::vector<std::string>> rows(1);
  for (const auto& cell : list.front().as_object()) rows.front().push_back(escaped(cell.key()));
  for (const json::value& item : list) {
    auto& row = rows.emplace_back();
    for (const auto& cell : item.as_object()) row.push_back(readable_cell(cell.value()));
  }
  return readable_table(rows, indent);
}

void write_block(const json::value& value, const std::string& indent, std::string& out);

void write_entry(const std::string& label, const json::value& value, const std::string& indent,
                 std::string& out) {
  if (fits_a_line(value)) {
    out += fmt::format("{}{} {}\n", indent, label, readable_cell(value));
  } else {
    out += fmt::format("{}{}\n", indent, label);
    write_block(value, indent + "  ", out);
  }
}

void write_block(const json::value& value, const std::string& indent, std::string& out) {
  if (const json::object* object = value.if_object()) {
    for (const auto& entry : *object)
      write_entry(escaped(entry.key()) + ":", entry.value(), indent, out);
  } else if (is_table(value.as_array())) {
    out += table_of(value.as_array(), indent);
  } else {
    for (const json::value& item : value.as_array()) write_entry("-", item, indent, out);
  }
}

}  // namespace

std::string readable(const json::object& result) {
  std::string out;
  write_block(result, "", out);
  return out;
}

std::string readable_text(std::string_view text) { return escaped(text); }

std::string readable_cell(const json::value& value) { return escaped(scalar_text(value)); }

std::string readable_table(const std::vector<std::vector<std::string>>& rows,
                           std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], character_count(row[i]));
  }
  std::string out;
  for (const auto& row : rows) {
    out += indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      out += row[i];
      if (i + 1 < row.size()) out.append(widths[i] - character_count(row[i]) + 2, ' ');
    }
    out += '\n';
  }
  return out;
}

Result<void> print(std::string_view text) {
  if (::isatty(STDOUT_FILENO) != 1) return write_all(STDOUT_FILENO, text, "the output");
  return write_all(STDOUT_FILENO, escaped(text, "\n\t"), "the output");
}

Result<void> print_file(const SourceFile& file, const Work& work) {
  // Only whole lines are printed, so that no character is split between two pieces.
  std::string unprinted;
  TRY(copy_bytes(file, work, [&](std::string_view piece) -> Result<void> {
    const std::size_t whole = piece.rfind('\n') + 1;  // 0 if there is no newline.
    if (whole > 0) TRY(print(std::exchange(unprinted, {}).append(piece.substr(0, whole))));
    unprinted += piece.substr(whole);
    return {};
  }));
  return print(unprinted);
}

void print_warnings(std::span<const std::string> warnings) {
  for (std::set<std::string_view> shown; const std::string& warning : warnings) {
    if (!shown.insert(warning).second) continue;
    std::ignore = write_all(STDERR_FILENO, fmt::format("labport: warning: {}\n", escaped(warning)),
                            "a warning");
  }
}

void print_error(const Error& error) {
  // A SQL error shows the query's line, and marks a place beneath it.
  std::vector<std::string> lines;
  for (const auto line : std::views::split(error.message, '\n')) {
    std::string untabbed(line.begin(), line.end());
    std::ranges::replace(untabbed, '\t', ' ');
    lines.push_back(escaped(untabbed));
  }
  const std::string text = fmt::format("labport: {} ({})\n{}\n", join(lines, "\n  "),
                                       error.reason.id, error.reason.hint);
  std::ignore = write_all(STDERR_FILENO, text, "the error");
}

}  // namespace labport::app
