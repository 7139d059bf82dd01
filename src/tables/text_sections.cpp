#include "tables/text_sections.h"

#include <algorithm>

#include "base/missing_marks.h"
#include "base/reasons.h"
#include "base/text.h"
#include "tables/reasons.h"
#include "tables/text_dialect.h"

namespace labport::tables {
namespace {

// What a spreadsheet writes around a line's only cell.
constexpr std::string_view kPadding = "\t;,| \"";

std::string_view without_padding(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(kPadding), line.size()));
  return line.substr(0, line.find_last_not_of(kPadding) + 1);
}

// "Data" for the line `[Data],,,`, and "" for a line that is no section's heading.
std::string_view heading_of(std::string_view line) {
  if (!line.starts_with('[') && !line.starts_with("\"[")) return "";
  line = without_padding(line);
  if (!line.ends_with(']') || is_portal_mark(line)) return "";
  const std::string_view name = line.substr(1, line.size() - 2);
  return name.find_first_of("[]\t;,|\"+") == std::string_view::npos ? trim(name) : "";
}

struct TextSection {
  std::string_view name;  // Empty for the lines above the first heading.
  TextRange range;
  std::size_t filled_lines = 0;
  bool wide = false;  // Whether a line has more than a setting's name and value.
};

// The first heading must be the first line or follow an empty one, and be near the top.
std::vector<TextSection> sections_of(std::string_view text, TextPosition at) {
  constexpr std::int64_t kLastLineForFirstHeading = 200;
  std::vector<TextSection> sections{{.range = {.begin = at}}};
  bool after_empty = true;
  bool quoted = false;
  while (at.offset < text.size() && (sections.size() > 1 || at.line <= kLastLineForFirstHeading)) {
    const std::string_view line = line_at(text, at.offset);
    const std::string_view name = quoted ? "" : heading_of(line);
    const std::string_view content = without_padding(line);
    at = {.offset = std::min(at.offset + line.size() + 1, text.size()), .line = at.line + 1};
    if (!name.empty() && (after_empty || sections.size() > 1)) {
      // A run of headings, as in a list of cells in brackets, takes no memory.
      if (sections.size() > 1 && sections.back().filled_lines == 0) sections.pop_back();
      sections.push_back({.name = name, .range = {.begin = at}});
    } else if (!content.empty()) {
      TextSection& section = sections.back();
      ++section.filled_lines;
      section.wide = section.wide || std::ranges::any_of(kSeparators, [&](char separator) {
                       return std::ranges::count(content, separator) > 1;
                     });
    }
    sections.back().range.end = at.offset;
    after_empty = content.empty();
    if (sections.size() == 1 && std::ranges::count(line, '"') % 2 == 1) quoted = !quoted;
  }
  std::erase_if(sections, [](const TextSection& section) { return section.filled_lines == 0; });
  if (!sections.empty() && sections.back().name.empty()) sections.clear();
  return sections;
}

const TextSection& first_data_section(const std::vector<TextSection>& sections) {
  auto found = std::ranges::find_if(sections, [](const TextSection& section) {
    const std::string name = to_lower(section.name);
    return name.ends_with("data") && !name.contains("meta");
  });
  if (found != sections.end()) return *found;
  found = std::ranges::find_if(sections, [](const TextSection& section) {
    return section.wide && section.filled_lines > 1 && to_lower(section.name) != "header";
  });
  if (found != sections.end()) return *found;
  return *std::ranges::max_element(sections, {}, &TextSection::filled_lines);
}

std::string section_names(const std::vector<TextSection>& sections) {
  constexpr std::size_t kMostNamed = 30;
  std::vector<std::string> names;
  for (const TextSection& section : sections) {
    if (!section.name.empty() && names.size() < kMostNamed) names.push_back(quote(section.name));
  }
  return join(names, ", ");
}

}  // namespace

Result<TextRange> choose_section(std::string_view text, TextPosition start, const Options& options,
                                 Caveats& caveats) {
  const std::vector<TextSection> sections = sections_of(text, start);
  if (sections.empty()) {
    if (!options.sheet) return TextRange{.begin = start, .end = text.size()};
    return fail(kInvalidArguments, "`sheet` is for a workbook, or text with sections in brackets.");
  }
  if (options.sheet) {
    const std::string wanted = to_lower(*options.sheet);
    const auto named = std::ranges::find_if(sections, [&](const TextSection& section) {
      const std::string name = to_lower(section.name);
      return name == wanted || fmt::format("[{}]", name) == wanted;
    });
    if (named != sections.end()) return named->range;
    return fail(kSheetNotFound, "The file has no section {} with anything in it. It has {}.",
                quote(*options.sheet), section_names(sections));
  }
  const TextSection& chosen = first_data_section(sections);
  if (chosen.name.empty()) {
    caveats.warn(
        fmt::format("Only the lines above the sections {} were loaded. Pass `sheet` for "
                    "one of those.",
                    section_names(sections)));
  } else {
    caveats.add({.severity = sections.size() > 1 ? Severity::warning : Severity::note,
                 .text = fmt::format("Only the section {} was loaded, of {}. Pass `sheet` for "
                                     "another.",
                                     quote(chosen.name), section_names(sections))});
  }
  return chosen.range;
}

}  // namespace labport::tables
