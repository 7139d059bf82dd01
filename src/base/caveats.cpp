#include "base/caveats.h"

#include <algorithm>
#include <map>

#include "base/reasons.h"
#include "base/text.h"

namespace labport {
namespace {

constexpr std::size_t kMostNamesInLine = 5;
constexpr std::size_t kMostLinesOfKind = 5;
constexpr std::size_t kMostTextsInLine = 3;
constexpr std::size_t kMostBytesInLine = 1500;

// "a, b, c, d, e and 7 more"
std::string first_names(std::span<const std::string> names) {
  return join_first(names.first(std::min(names.size(), kMostNamesInLine)), names.size());
}

// Caveats that differ only in their subject or columns.
struct SameText {
  const Caveat* first;
  std::vector<std::string> subjects;
};

std::vector<SameText> group_by_text(std::span<const Caveat> caveats, Severity severity) {
  std::vector<SameText> groups;
  std::map<std::pair<std::string_view, bool>, std::size_t> positions;
  for (const Caveat& caveat : caveats) {
    if (caveat.severity != severity) continue;
    const auto [entry, is_new] =
        positions.try_emplace({caveat.text, caveat.subject.empty()}, groups.size());
    if (is_new) groups.push_back({.first = &caveat});
    std::vector<std::string>& subjects = groups[entry->second].subjects;
    if (!caveat.subject.empty() && (subjects.empty() || subjects.back() != caveat.subject)) {
      subjects.push_back(caveat.subject);
    }
  }
  return groups;
}

void append_sentence(std::string& line, std::string_view sentence) {
  line.append(line.empty() ? "" : " ").append(sentence);
}

// The caveats of one kind. Those about columns share one line, since a table may have thousands.
struct KindOfCaveat {
  std::size_t count = 0;
  std::optional<std::size_t> shared_line;  // Also where the rest are counted.
  std::size_t not_spelt_out = 0;
  std::vector<std::string> names;  // Their columns or subjects.
};

std::vector<std::string> merged_lines(std::span<const Caveat> caveats, Severity severity) {
  std::vector<std::string> lines;
  std::map<std::pair<std::string_view, bool>, KindOfCaveat> kinds;
  for (const auto& [first, subjects] : group_by_text(caveats, severity)) {
    const bool about_columns = !first->kind.empty() && !first->columns.empty() && subjects.empty();
    KindOfCaveat& kind = kinds[{first->kind, about_columns}];
    const bool spelt_out = first->kind.empty() ||
                           ++kind.count <= (about_columns ? kMostTextsInLine : kMostLinesOfKind);
    std::size_t line = lines.size();
    if (about_columns || !spelt_out) {
      line = kind.shared_line.value_or(line);
      kind.shared_line = line;
    }
    if (line == lines.size()) lines.emplace_back();
    if (spelt_out) {
      append_sentence(lines[line], subjects.empty()
                                       ? first->text
                                       : fmt::format("{}: {}", first_names(subjects), first->text));
    } else {
      ++kind.not_spelt_out;
      kind.names.append_range(first->columns.empty() ? subjects : first->columns);
    }
  }
  for (const auto& [key, kind] : kinds) {
    if (kind.not_spelt_out == 0 || !kind.shared_line) continue;
    std::string cause(key.first);
    std::ranges::replace(cause, '_', ' ');
    append_sentence(lines[*kind.shared_line],
                    fmt::format("And {} more of this kind ({}){}{}.", kind.not_spelt_out, cause,
                                kind.names.empty() ? "" : ", about ", first_names(kind.names)));
  }
  return lines;
}

std::vector<std::string> within_bytes_shown(std::vector<std::string> lines) {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] = shorten(lines[i], kMostBytesInLine);
    bytes += lines[i].size();
    if (bytes > Caveats::kMostBytesShown) {
      lines[i] =
          fmt::format("And {} more. For a dataframe, describing it with `full` lists them all.",
                      lines.size() - i);
      lines.resize(i + 1);
    }
  }
  return lines;
}

}  // namespace

Caveats::Caveats(std::span<const Caveat> caveats) {
  for (const Caveat& caveat : caveats) add(caveat);
}

void Caveats::add(Caveat caveat) {
  if (seen_.insert(caveat).second) caveats_.push_back(std::move(caveat));
}

void Caveats::append(const Caveats& other, std::string_view subject) {
  for (Caveat caveat : other.caveats_) {
    if (caveat.subject.empty()) caveat.subject = subject;
    add(std::move(caveat));
  }
}

Result<void> Caveats::warn_unless_cancelled(const Error& error, std::string_view what) {
  if (error.is(kCancelled)) return std::unexpected(error);
  warn(fmt::format("Could not read {}. {}", what, error.message));
  return {};
}

bool Caveats::incomplete() const {
  return std::ranges::contains(caveats_, Severity::missing_rows, &Caveat::severity);
}

std::vector<std::string> Caveats::warnings() const {
  std::vector<std::string> lines = merged_lines(caveats_, Severity::missing_rows);
  lines.append_range(merged_lines(caveats_, Severity::warning));
  return within_bytes_shown(std::move(lines));
}

std::vector<std::string> Caveats::unmerged_warnings() const {
  std::vector<std::string> lines;
  for (const Caveat& caveat : caveats_) {
    if (caveat.severity == Severity::note) continue;
    lines.push_back(caveat.subject.empty() ? caveat.text
                                           : fmt::format("{}: {}", caveat.subject, caveat.text));
  }
  return lines;
}

std::vector<std::string> Caveats::notes() const {
  return within_bytes_shown(merged_lines(caveats_, Severity::note));
}

Inline<CaveatKeys> Caveats::keys() const {
  CaveatKeys keys{.warnings = warnings()};
  if (incomplete()) keys.incomplete = true;
  return {std::move(keys)};
}

Inline<OmittableCaveatKeys> Caveats::omittable_keys() const {
  CaveatKeys given = keys().fields;
  return {{.warnings = unless_empty(std::move(given.warnings)), .incomplete = given.incomplete}};
}

}  // namespace labport
