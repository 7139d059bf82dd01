// Results for a person at a terminal. Control characters in them are shown escaped, so that text
// from a file cannot drive the terminal.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace labport::app {

// Indented `key: value` lines, with a table for each list of flat objects.
[[nodiscard]] std::string readable(const json::object& result);

// Any text on one line.
[[nodiscard]] std::string readable_text(std::string_view text);

// One value on one line: a string without quotes, anything else as JSON.
[[nodiscard]] std::string readable_cell(const json::value& value);

// Aligned columns. The first row is the heading.
[[nodiscard]] std::string readable_table(const std::vector<std::vector<std::string>>& rows,
                                         std::string_view indent = "");

// These two write to standard output. A terminal gets no control character but newline and tab. A
// pipe or a file gets every byte as it is.
[[nodiscard]] Result<void> print(std::string_view text);
[[nodiscard]] Result<void> print_file(const SourceFile& file, const Work& work);

// To standard error, each once.
void print_warnings(std::span<const std::string> warnings);
void print_error(const Error& error);

}  // namespace labport::app
