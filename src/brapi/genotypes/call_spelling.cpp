#include "brapi/genotypes/call_spelling.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <utility>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {

CallFormat call_format_in(const json::value& result) {
  const auto text = [&](std::string_view key) -> Omittable<std::string> {
    const json::value& value = member(result, {key});
    if (!value.is_string()) return {};
    return text_of(value);
  };
  CallFormat format{.unknownString = text("unknownString"),
                    .sepPhased = text("sepPhased"),
                    .sepUnphased = text("sepUnphased")};
  if (const bool* expands = member(result, {"expandHomozygotes"}).if_bool())
    format.expandHomozygotes = *expands;
  return format;
}

std::string text_of_call(const json::object& row) {
  if (std::string value = text_at(row, "genotypeValue"); !value.empty()) return value;
  std::vector<std::string> parts;
  for (const json::value& part : as_list(member(member(row, "genotype"), {"values"})))
    parts.emplace_back(part.is_null() ? "." : std::string(trim(text_of(part))));
  return join(parts, "/");
}

std::string standard_spelling(std::string_view call, const Dialect& dialect) {
  std::string text(trim(call));
  if (dialect.omits_uncalled_alleles) {
    // A KASP upload has a whole "./." for each uncalled allele.
    boost::erase_all(text, "./.,");
    boost::erase_all(text, ",./.");
  }
  // Numbers with commas between are no genotype: they may be a dosage for each alternate allele.
  if (text.find_first_not_of("0123456789.,") != std::string::npos)
    std::ranges::replace(text, kToleratedQuirks.allele_separator, '/');
  if (!dialect.omits_uncalled_alleles) return text;
  if (text.empty()) return "./.";
  const bool is_one_allele = text.find_first_of("/|,") == std::string::npos &&
                             !is_unknown_allele(text, {}) && !parse_finite(text);
  return is_one_allele ? text + "/." : text;
}

void warn_if_dosage(std::string_view call, const Dialect& dialect, Caveats& caveats) {
  if (!dialect.calls_are_dosages || !parse_finite(call)) return;
  caveats.warn(
      "A call that is one number is a dosage. The server does not say which allele it counts.");
}

SplitCall split_call(std::string_view call, const CallFormat& format) {
  const std::string unphased = format.sepUnphased.value_or("/");
  const std::string phased = format.sepPhased.value_or("|");
  SplitCall split;
  if (unphased.empty() && call.size() > 1 &&
      call.find_first_not_of("0123456789") == std::string_view::npos) {
    for (std::size_t at = 0; at < call.size(); ++at) split.alleles.push_back(call.substr(at, 1));
    return split;
  }
  const std::array<std::string_view, 4> separators{unphased, phased, "/", "|"};
  bool has_unphased = false;
  for (std::size_t at = 0; at < call.size();) {
    std::string_view longest;
    for (const std::string_view one : separators) {
      if (one.size() > longest.size() && call.substr(at).starts_with(one)) longest = one;
    }
    if (longest.empty()) {
      ++at;
      continue;
    }
    has_unphased = has_unphased || longest == unphased || (longest == "/" && phased != "/");
    split.alleles.push_back(trim(call.substr(0, at)));
    call.remove_prefix(std::exchange(at, 0) + longest.size());
  }
  split.phased = !split.alleles.empty() && !has_unphased;
  split.alleles.push_back(trim(call));
  return split;
}

bool is_unknown_allele(std::string_view allele, const CallFormat& format) {
  constexpr auto kMarks = std::to_array<std::string_view>({"-1", "N", "NN", "--", "?", "??"});
  return is_missing(allele) || std::ranges::contains(kMarks, allele) ||
         allele == format.unknownString;
}

bool is_uncalled(std::string_view call, const CallFormat& format) {
  if (is_unknown_allele(call, format)) return true;
  return std::ranges::all_of(split_call(call, format).alleles, [&](std::string_view allele) {
    return is_unknown_allele(allele, format);
  });
}

}  // namespace labport::brapi
