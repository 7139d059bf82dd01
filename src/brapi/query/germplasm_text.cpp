#include "brapi/query/germplasm_text.h"

#include <algorithm>

#include "base/text.h"
#include "brapi/query/count_rows.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

RowTest has_text(std::string text) {
  return [text = std::move(text)](const json::object& line) {
    const auto names = texts_at(line,
                                "germplasmName germplasmPUI accessionNumber defaultDisplayName "
                                "synonyms synonyms.synonym");
    return std::ranges::any_of(names,
                               [&](const auto& name) { return to_lower(name).contains(text); })
               ? RowVerdict::passes
               : RowVerdict::fails;
  };
}

}  // namespace

void restrict_to_text(const Connection& connection, const std::string& text, RowQuery& query,
                      Caveats& caveats, const Work& work) {
  const std::string part(trim(text));
  query.tests.emplace_back("text", has_text(to_lower(part)));
  if (!connection.dialect().takes_match_method ||
      has_filter(query, "germplasmDbIds germplasmNames germplasmPUIs accessionNumbers synonyms"))
    return;
  const std::optional<std::int64_t> all = stated_total(connection, query, work);
  if (all <= static_cast<std::int64_t>(connection.limits().page_size)) return;

  // A backslash would escape the next character of the server's pattern, where ? is any one.
  std::string pattern = part;
  std::ranges::replace(pattern, '\\', '?');
  const auto narrows = [&](const json::object& parameters) {
    RowQuery probe = query;
    probe.alternatives = {parameters};
    const std::optional<std::int64_t> count = stated_total(connection, probe, work);
    return count && count < all;
  };
  const json::object by_name{{"germplasmName", '*' + pattern + '*'}, {"matchMethod", "wildcard"}};
  if (!narrows(by_name)) return;
  Alternatives asked{by_name};
  std::vector<std::string> unsearched;
  for (const auto& [key, value] :
       {std::pair("synonym", pattern), std::pair("germplasmPUI", pattern),
        std::pair("accessionNumber", part)}) {
    if (json::object parameters{{key, value}}; narrows(parameters)) {
      asked.push_back(std::move(parameters));
    } else {
      unsearched.emplace_back(key);
    }
  }
  query.alternatives = std::move(asked);
  caveats.warn(fmt::format(
      "The server looked for `text` among its {} lines. It matches an accession number only "
      "whole{}.",
      *all, unsearched.empty() ? "" : ", and could not look in " + join(unsearched, " or ")));
}

}  // namespace labport::brapi
