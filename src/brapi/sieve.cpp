#include "brapi/sieve.h"

#include <algorithm>

#include "base/dates.h"
#include "base/text.h"
#include "brapi/fields.h"
#include "brapi/site.h"

namespace labport::brapi {
namespace {

Verdict verdict(bool passes) { return passes ? Verdict::passes : Verdict::fails; }

Verdict never_known(const json::object& /*row*/) { return Verdict::unknown; }

template <class Accepts>
Test any_text(std::string paths, Accepts accepts) {
  return [paths = std::move(paths), accepts = std::move(accepts)](const json::object& row) {
    const std::vector<std::string> texts = texts_at(row, paths);
    return texts.empty() ? Verdict::unknown : verdict(std::ranges::any_of(texts, accepts));
  };
}

class Names {
 public:
  explicit Names(const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      std::string name = to_lower(trim(value));
      if (name.contains('*')) patterns_.push_back(name);
      names_.insert(std::move(name));
    }
  }

  bool operator()(const std::string& text) const {
    const std::string name = to_lower(trim(text));
    // Breedbase ends a variable's name with |CO_334:0000092.
    return names_.contains(name) || names_.contains(name.substr(0, name.rfind('|'))) ||
           std::ranges::any_of(patterns_,
                               [&](const auto& pattern) { return glob_matches(pattern, name); });
  }

 private:
  std::set<std::string> names_;
  std::vector<std::string> patterns_;
};

Test time_test(const Filter& filter) {
  const std::string& text = filter.values.front();
  const std::optional<DateSpan> bound =
      text.size() > kDayLength ? parse_iso_date(text) : std::nullopt;
  if (!bound) return never_known;
  return [bound = *bound, spec = filter.spec](const json::object& row) {
    const std::optional<DateSpan> time = parse_iso_date(text_at(row, spec->seen));
    if (!time) return Verdict::unknown;
    return verdict(spec->match == Match::not_before ? time->last >= bound.first
                                                    : time->first <= bound.last);
  };
}

Test region_test(const Filter& filter) {
  const std::optional<std::int64_t> bound = parse_integer(filter.values.front());
  if (!bound) return never_known;
  return [bound = *bound, match = filter.spec->match](const json::object& row) {
    const Site site = site_of(row);
    if (!site.position) return Verdict::unknown;
    const std::int64_t start = *site.position - 1;
    return verdict(match == Match::ends_after ? start + site.length > bound : start < bound);
  };
}

}  // namespace

Test test_of(const Filter& filter) {
  if (filter.spec == nullptr) {
    std::string singular = filter.key;
    if (singular.ends_with('s')) singular.pop_back();
    return any_text(filter.key + ' ' + singular, Names(filter.values));
  }
  if (filter.spec->seen.empty()) return never_known;
  switch (filter.spec->match) {
    case Match::season:
      return [shown = any_text(std::string(filter.spec->seen), Names(filter.values))](
                 const json::object& row) {
        const Verdict found = shown(row);
        const bool has_id = !texts_at(row, "seasons seasons.seasonDbId season.seasonDbId").empty();
        return found == Verdict::fails && !has_id ? Verdict::unknown : found;
      };
    case Match::id:
      return any_text(std::string(filter.spec->seen),
                      [ids = std::set(filter.values.begin(), filter.values.end())](
                          const std::string& id) { return ids.contains(id); });
    case Match::name:
    case Match::flag:
      return any_text(std::string(filter.spec->seen), Names(filter.values));
    case Match::not_before:
    case Match::not_after:
      return time_test(filter);
    case Match::ends_after:
    case Match::starts_before:
      return region_test(filter);
    case Match::chromosome:
      break;
  }
  return [names = Names(filter.values)](const json::object& row) {
    const std::string chromosome = site_of(row).chromosome;
    return chromosome.empty() ? Verdict::unknown : verdict(names(chromosome));
  };
}

Sieve::Sieve(const Filters& filters, const std::set<std::string>& sent) {
  for (const Filter& filter : filters) {
    if (is_option(filter.key)) continue;
    // With nothing to check it by, leaving every row out would help no one.
    const bool uncheckable = filter.spec == nullptr && !filter.local;
    checks_.push_back({.key = filter.key,
                       .test = test_of(filter),
                       .sent = uncheckable || sent.contains(filter.key)});
  }
}

void Sieve::add(std::string name, Test test) {
  checks_.push_back({.key = std::move(name), .test = std::move(test)});
}

void Sieve::sift(std::vector<json::value*>& rows) {
  std::vector<std::vector<json::value*>> doubted(checks_.size());
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    Check& check = checks_[i];
    std::vector<json::value*>& unknown = doubted[i];
    check.failed += static_cast<std::int64_t>(std::erase_if(rows, [&](json::value* row) {
      const Verdict found = check.test(row->get_object());
      if (found == Verdict::unknown) unknown.push_back(row);
      check.shown = check.shown || found != Verdict::unknown;
      return found == Verdict::fails;
    }));
    std::ranges::sort(unknown);
    if (check.sent && check.failed == 0) continue;
    check.blank += std::ssize(unknown);
    std::erase_if(rows, [&](json::value* row) { return std::ranges::binary_search(unknown, row); });
  }
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    checks_[i].trusted += std::ranges::count_if(
        rows, [&](json::value* row) { return std::ranges::binary_search(doubted[i], row); });
  }
}

void Sieve::report(Caveats& caveats) const {
  for (const Check& check : checks_) {
    if (check.sent && check.failed > 0) {
      caveats.warn(fmt::format("The server ignored {}: {} rows that contradict it were discarded.",
                               check.key, check.failed));
    }
    if (check.trusted > 0) {
      caveats.warn(
          fmt::format("The filter {} could not be verified: {} rows do not show it, and are here "
                      "on the server's word.",
                      check.key, check.trusted));
    }
    if (check.blank == 0) continue;
    std::string text = fmt::format(
        "The filter {} could not be verified on {} rows, which do not show it. They were left out.",
        check.key, check.blank);
    // Where some rows have the field, the others really lack a value.
    if (check.shown) {
      caveats.warn(std::move(text));
    } else {
      caveats.add_gap(std::move(text));
    }
  }
}

std::vector<std::string> Sieve::unverified() const {
  std::vector<std::string> keys;
  for (const Check& check : checks_) {
    if (check.trusted > 0) keys.push_back(check.key);
  }
  return keys;
}

}  // namespace labport::brapi
