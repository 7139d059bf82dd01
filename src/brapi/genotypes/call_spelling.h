// How a server writes one genotype call as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/caveats.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "brapi/connection/dialect.h"

namespace labport::brapi {

// What a reply says of its own calls.
struct CallFormat {
  Omittable<bool> expandHomozygotes;
  Omittable<std::string> unknownString;
  Omittable<std::string> sepPhased;
  Omittable<std::string> sepUnphased;
};

[[nodiscard]] CallFormat call_format_in(const json::value& result);

// The call in a row of /calls: its genotypeValue, or else its genotype.values joined by slashes.
[[nodiscard]] std::string text_of_call(const json::object& row);

// `call` as the standard would write it. Bases with commas between get slashes. Where the dialect
// leaves out uncalled alleles, they are put back: "G" becomes "G/.", and "" becomes "./.".
[[nodiscard]] std::string standard_spelling(std::string_view call, const Dialect& dialect);

// For a result that shows calls as they are spelt.
void warn_if_dosage(std::string_view call, const Dialect& dialect, Caveats& caveats);

struct SplitCall {
  std::vector<std::string_view> alleles;  // At least one. They point into the call's text.
  bool phased = false;                    // Every separator is the phased one.
};

[[nodiscard]] SplitCall split_call(std::string_view call, const CallFormat& format);

// Whether the text marks an allele that was not called.
[[nodiscard]] bool is_unknown_allele(std::string_view allele, const CallFormat& format);

// Whether no allele of the call was called.
[[nodiscard]] bool is_uncalled(std::string_view call, const CallFormat& format);

}  // namespace labport::brapi
