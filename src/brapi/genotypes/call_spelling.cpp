#include "brapi/genotypes/call_spelling.h"

#include <algorithm>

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
  if (is_unknown_allele(call, format)) return {.alleles = {call}};
  const std::string unphased = format.sepUnphased.value_or("/");
  const std::string phased = format.sepPhased.value_or("|");
  const std::string separators = "/|" + unphased + phased;
  SplitCall split{.phased = true};
  for (;;) {
    const std::size_t end = call.find_first_of(separators);
    split.alleles.push_back(trim(call.substr(0, end)));
    if (end == std::string_view::npos) break;
    const char mark = call[end];
    split.phased =
        split.phased && (mark == '|' || phased.contains(mark)) && !unphased.contains(mark);
    call.remove_prefix(end + 1);
  }
  split.phased = split.phased && split.alleles.size() > 1;
  return split;
}

bool is_unknown_allele(std::string_view allele, const CallFormat& format) {
  return is_missing(allele) || allele == "-1" || allele == "N" || allele == "NN" ||
         allele == format.unknownString;
}

bool is_uncalled(std::string_view call, const CallFormat& format) {
  return std::ranges::all_of(split_call(call, format).alleles, [&](std::string_view allele) {
    return is_unknown_allele(allele, format);
  });
}

}  // namespace labport::brapi
