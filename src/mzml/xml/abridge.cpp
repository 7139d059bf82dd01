#include "mzml/xml/abridge.h"

#include <array>
#include <optional>
#include <utility>

#include "mzml/arrays/format.h"
#include "mzml/terms.h"

namespace labport::mzml {
namespace {

constexpr std::string_view kUsualStart = R"(<cvParam cvRef="MS" accession="MS:100)";
constexpr std::string_view kAfterAccession = R"(" name=")";
constexpr std::size_t kDigits = 4;
constexpr std::size_t kNameAt = kUsualStart.size() + kDigits + kAfterAccession.size();

// By the digits that follow kUsualStart.
const std::array<TermUse, 10'000>& term_uses() {
  static const auto uses = [] {
    std::array<TermUse, 10'000> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      const auto term = static_cast<Ms>(1'000'000 + i);
      table.at(i) = ArrayFormat::is_format_term(term) ? TermUse::presence : use_of(term);
    }
    return table;
  }();
  return uses;
}

// Nothing unless `param` is one short, self-closing tag in the usual spelling.
std::optional<TermUse> use_if_usual(std::string_view param) {
  // A longer one may hide damage, which the parser should see.
  constexpr std::size_t kLongest = 400;
  if (param.size() <= kNameAt || param.size() > kLongest || !param.starts_with(kUsualStart) ||
      !param.substr(kUsualStart.size() + kDigits).starts_with(kAfterAccession)) {
    return std::nullopt;
  }
  const std::size_t end = param.find('>');
  if (end == std::string_view::npos || param.substr(end - 2, 2) != "\"/") return std::nullopt;
  std::size_t number = 0;
  for (const char digit : param.substr(kUsualStart.size(), kDigits)) {
    if (digit < '0' || digit > '9') return std::nullopt;
    number = (number * 10) + static_cast<std::size_t>(digit - '0');
  }
  return term_uses()[number];
}

void append_usual(std::string_view param, TermUse use, std::string& markup) {
  if (use == TermUse::none) return;
  constexpr std::size_t kAccessionAt = kUsualStart.find(" accession");
  constexpr std::size_t kAccessionEnd = kUsualStart.size() + kDigits + 1;
  markup.append("<cvParam").append(param.substr(kAccessionAt, kAccessionEnd - kAccessionAt));
  if (use == TermUse::presence) {
    markup.append("/>");
    return;
  }
  const std::string_view rest = param.substr(param.find('"', kNameAt) + 1);
  constexpr std::string_view kValue = R"( value=")";
  if (use == TermUse::value && rest.starts_with(kValue)) {
    markup.append(rest.substr(0, rest.find('"', kValue.size()) + 1)).append("/>");
  } else {
    markup.append(rest);
  }
}

}  // namespace

void append_abridged(std::string_view text, std::span<const std::string_view>& params,
                     std::string& markup) {
  const char* copied = text.begin();
  for (; !params.empty() && params.front().end() <= text.end(); params = params.subspan(1)) {
    const std::string_view param = params.front();
    const std::optional<TermUse> use = use_if_usual(param);
    if (!use) continue;
    if (copied != param.begin()) markup.append(copied, param.begin());
    copied = param.end();
    append_usual(param, *use, markup);
  }
  markup.append(copied, text.end());
}

}  // namespace labport::mzml
