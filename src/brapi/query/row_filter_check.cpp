#include "brapi/query/row_filter_check.h"

#include <algorithm>
#include <cctype>

#include "base/dates.h"
#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/genotypes/variant_position.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

RowVerdict verdict(bool passes) { return passes ? RowVerdict::passes : RowVerdict::fails; }

RowVerdict always_unknown(const json::object& /*row*/) { return RowVerdict::unknown; }

template <class Accepts>
RowTest any_text(std::string paths, Accepts accepts) {
  return [paths = std::move(paths), accepts = std::move(accepts)](const json::object& row) {
    const std::vector<std::string> texts = texts_at(row, paths);
    return texts.empty() ? RowVerdict::unknown : verdict(std::ranges::any_of(texts, accepts));
  };
}

class NameMatcher {
 public:
  explicit NameMatcher(const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      std::string name = to_lower(trim(value));
      if (name.contains('*')) patterns_.push_back(name);
      names_.insert(std::move(name));
    }
  }

  bool operator()(const std::string& text) const {
    const std::string name = to_lower(trim(text));
    return names_.contains(name) || names_.contains(without_ontology_term(name)) ||
           std::ranges::any_of(patterns_,
                               [&](const auto& pattern) { return glob_matches(pattern, name); });
  }

 private:
  std::set<std::string> names_;
  std::vector<std::string> patterns_;
};

RowTest species_test(const Filter& filter) {
  return [names = NameMatcher(filter.values)](const json::object& row) {
    const std::string species(trim(text_at(row, "species")));
    if (species.empty()) return RowVerdict::unknown;
    const std::string genus = text_at(row, "genus") + ' ';
    // Where the row has no genus, a species may still begin with one, which has a capital.
    const bool has_genus = genus.size() > 1
                               ? to_lower(species).starts_with(to_lower(genus))
                               : std::isupper(static_cast<unsigned char>(species.front())) != 0;
    return verdict(names(species) ||
                   names(has_genus ? species.substr(species.find(' ') + 1) : genus + species));
  };
}

RowTest time_test(const Filter& filter) {
  const std::string& text = filter.values.front();
  const std::optional<DateSpan> bound =
      text.size() > kDayLength ? parse_iso_date(text) : std::nullopt;
  if (!bound) return always_unknown;
  return [bound = *bound, spec = filter.spec](const json::object& row) {
    const std::optional<DateSpan> time = parse_iso_date(text_at(row, spec->row_paths));
    if (!time) return RowVerdict::unknown;
    return verdict(spec->match == MatchKind::not_before ? time->last >= bound.first
                                                        : time->first <= bound.last);
  };
}

RowTest region_test(const Filter& filter) {
  const std::optional<std::int64_t> bound = parse_integer(filter.values.front());
  if (!bound) return always_unknown;
  return [bound = *bound, match = filter.spec->match](const json::object& row) {
    const VariantPosition site = position_of_variant(row);
    if (!site.position) return RowVerdict::unknown;
    const std::int64_t start = *site.position - 1;
    return verdict(match == MatchKind::ends_after ? start + site.length > bound : start < bound);
  };
}

}  // namespace

RowTest row_test_for(const Filter& filter) {
  if (filter.spec == nullptr) {
    std::string singular = filter.key;
    if (singular.ends_with('s')) singular.pop_back();
    return any_text(filter.key + ' ' + singular, NameMatcher(filter.values));
  }
  if (filter.spec->row_paths.empty()) return always_unknown;
  switch (filter.spec->match) {
    case MatchKind::season:
      return [shown = any_text(std::string(filter.spec->row_paths), NameMatcher(filter.values))](
                 const json::object& row) {
        const RowVerdict found = shown(row);
        const bool has_id = !texts_at(row, "seasons seasons.seasonDbId season.seasonDbId").empty();
        return found == RowVerdict::fails && !has_id ? RowVerdict::unknown : found;
      };
    case MatchKind::id:
      return any_text(std::string(filter.spec->row_paths),
                      [ids = std::set(filter.values.begin(), filter.values.end())](
                          const std::string& id) { return ids.contains(id); });
    case MatchKind::name:
    case MatchKind::flag:
      return any_text(std::string(filter.spec->row_paths), NameMatcher(filter.values));
    case MatchKind::species:
      return species_test(filter);
    case MatchKind::not_before:
    case MatchKind::not_after:
      return time_test(filter);
    case MatchKind::ends_after:
    case MatchKind::starts_before:
      return region_test(filter);
    case MatchKind::chromosome:
      break;
  }
  return [names = NameMatcher(filter.values)](const json::object& row) {
    const std::string chromosome = position_of_variant(row).chromosome;
    return chromosome.empty() ? RowVerdict::unknown : verdict(names(chromosome));
  };
}

RowFilterCheck::RowFilterCheck(const Filters& filters, const std::set<std::string>& sent) {
  for (const Filter& filter : filters) {
    if (is_option(filter.key)) continue;
    // Rows may never show a filter that the table lacks, so those that do not are kept.
    const bool uncheckable = filter.spec == nullptr && !filter.local;
    checks_.push_back({.key = filter.key,
                       .test = row_test_for(filter),
                       .sent = uncheckable || sent.contains(filter.key)});
  }
}

void RowFilterCheck::add(std::string name, RowTest test) {
  checks_.push_back({.key = std::move(name), .test = std::move(test)});
}

void RowFilterCheck::trust(std::string_view key) {
  for (FilterState& check : checks_) check.trusted = check.trusted || check.key == key;
}

void RowFilterCheck::drop_nonmatching(std::vector<json::value*>& rows) {
  std::vector<std::vector<json::value*>> unverified_rows(checks_.size());
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    FilterState& check = checks_[i];
    std::vector<json::value*>& unknown = unverified_rows[i];
    check.failed += static_cast<std::int64_t>(std::erase_if(rows, [&](json::value* row) {
      const RowVerdict found = check.test(row->get_object());
      if (found == RowVerdict::unknown) unknown.push_back(row);
      check.shown = check.shown || found != RowVerdict::unknown;
      return found == RowVerdict::fails;
    }));
    std::ranges::sort(unknown);
    if (check.sent && check.failed == 0) continue;
    check.dropped_unverified += std::ssize(unknown);
    std::erase_if(rows, [&](json::value* row) { return std::ranges::binary_search(unknown, row); });
  }
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    if (checks_[i].trusted) continue;
    checks_[i].kept_unverified += std::ranges::count_if(rows, [&](json::value* row) {
      return std::ranges::binary_search(unverified_rows[i], row);
    });
  }
}

void RowFilterCheck::report(Caveats& caveats) const {
  for (const FilterState& check : checks_) {
    if (check.sent && check.failed > 0) {
      caveats.add(
          {.kind = "filter_ignored",
           .text = fmt::format("The server ignored {}: {} rows that contradict it were discarded.",
                               check.key, check.failed)});
    }
    if (check.kept_unverified > 0) {
      caveats.add({.kind = "filter_unverified",
                   .text = fmt::format(
                       "The filter {} could not be verified: {} rows do not show it, and are here "
                       "only because the server sent them.",
                       check.key, check.kept_unverified)});
    }
    if (check.dropped_unverified == 0) continue;
    std::string text = fmt::format(
        "The filter {} could not be verified on {} rows, which do not show it. They were left out.",
        check.key, check.dropped_unverified);
    // If other rows show the field, these really have no value. If none does, they may have
    // matched.
    caveats.add({.severity = check.shown ? Severity::warning : Severity::missing_rows,
                 .kind = "filter_unverified",
                 .text = std::move(text)});
  }
}

std::vector<std::string> RowFilterCheck::unverified() const {
  std::vector<std::string> keys;
  for (const FilterState& check : checks_) {
    if (check.kept_unverified > 0) keys.push_back(check.key);
  }
  return keys;
}

}  // namespace labport::brapi
