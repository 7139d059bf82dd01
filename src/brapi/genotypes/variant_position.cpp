#include "brapi/genotypes/variant_position.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::vector<std::string> alternates_in(const json::object& variant) {
  std::vector<std::string> alternates;
  for (const std::string_view key : words_of(kToleratedQuirks.alternate_allele_keys)) {
    if (!alternates.empty()) break;
    for (const std::string& text : texts_at(variant, key)) {
      for (const auto allele : std::views::split(text, kToleratedQuirks.allele_separator))
        alternates.emplace_back(trim(std::string_view(allele)));
    }
  }
  std::erase(alternates, ".");
  return alternates;
}

// Whether the variants' names show that their starts count from 0 after all, as they would once a
// server is mended. Many SNPs are named for their position, as S1_1000 is. Names of other variants
// may be a base away from it, and so by chance may a name from an older assembly. So most names of
// that form must agree.
bool names_show_start_from_zero(std::span<json::value* const> variants) {
  std::int64_t votes = 0;
  for (const json::value* row : variants) {
    const json::object& variant = row->get_object();
    const std::optional<std::int64_t> start = count_of(member(variant, "start"));
    const auto is_base = [](const std::string& allele) { return allele.size() == 1; };
    if (!start || !is_base(text_at(variant, "referenceBases")) ||
        !std::ranges::all_of(alternates_in(variant), is_base))
      continue;
    const std::string id = text_at(variant, "variantDbId");
    const std::string chromosome = text_at(variant, "referenceName");
    const std::size_t mark = id.rfind('_');
    const std::optional<std::int64_t> named =
        mark == std::string::npos ? std::nullopt : parse_integer(id.substr(mark + 1));
    const bool names_a_place = !chromosome.empty() && id.substr(0, mark).ends_with(chromosome);
    if (named && (names_a_place || named == start)) votes += named == *start + 1 ? 1 : -1;
  }
  return votes > 0;
}

void count_from_zero(json::object& variant, const Dialect& dialect) {
  const std::optional<std::int64_t> start = count_of(member(variant, "start"));
  if (!start) return;
  // VCF gives a variant without a place the position 0.
  if (*start == 0) {
    variant["start"] = variant["end"] = nullptr;
    return;
  }
  variant["start"] = *start - 1;
  const std::optional<std::int64_t> end = count_of(member(variant, "end"));
  if (!end) return;
  const std::int64_t length =
      std::max<std::int64_t>(std::ssize(text_at(variant, "referenceBases")), 1);
  const bool includes_end = dialect.variant_numbering == VariantNumbering::from_one_closed;
  variant["end"] = std::max(includes_end ? *end : *end - 1, *start - 1 + length);
}

}  // namespace

VariantPosition position_of_variant(const json::object& variant) {
  VariantPosition site{.chromosome = std::string(trim(text_at(variant, "referenceName"))),
                       .reference = std::string(trim(text_at(variant, "referenceBases")))};
  site.alternates = alternates_in(variant);
  if (site.reference == ".") site.reference.clear();
  const std::optional<std::int64_t> start = count_of(member(variant, "start"));
  const std::optional<std::int64_t> end = count_of(member(variant, "end"));
  if (start) {
    site.length = std::max<std::int64_t>(std::ssize(site.reference), 1);
    // The standard's interval is half-open, so one that is a base too short is closed, as in VCF.
    site.counted_from_one = *start > 0 && end == *start + site.length - 1;
    site.position = *start + (site.counted_from_one ? 0 : 1);
    if (end && !site.counted_from_one) site.length = std::max(site.length, *end - *start);
    const std::string id = text_at(variant, "variantDbId");
    const std::string ending = fmt::format("{}{}", kToleratedQuirks.position_mark, *start);
    if (site.chromosome.empty() && id.ends_with(ending))
      site.chromosome = id.substr(0, id.size() - ending.size());
  }
  return site;
}

void standardise_variants(std::span<json::value* const> variants, const Dialect& dialect) {
  const bool from_one = dialect.variant_numbering != VariantNumbering::standard &&
                        !names_show_start_from_zero(variants);
  for (json::value* row : variants) {
    json::object& variant = row->get_object();
    if (from_one) count_from_zero(variant, dialect);
    const std::vector<std::string> alternates = alternates_in(variant);
    if (!alternates.empty())
      variant["alternateBases"] = json::array(alternates.begin(), alternates.end());
  }
}

}  // namespace labport::brapi
