#include "brapi/paging/seen_rows.h"

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {

SeenRows::SeenRows(std::string_view id_keys, std::size_t remembered)
    : keys_(words_of(id_keys)), remembered_(remembered) {}

std::string SeenRows::id_of(const json::value& row) const {
  std::string id;
  for (const std::string_view key : keys_) {
    const json::value& part = member(row, {key});
    const std::string text = part.is_array() ? to_text(part) : text_of(part);
    // Servers often leave out the variant set. Without any other part, the row has no id.
    const bool optional = key == "variantSetDbId" && keys_.size() > 1;
    if (text.empty() && !optional) return "";
    id += id.empty() ? text : '\0' + text;
  }
  return id;
}

SeenRows::Occurrence SeenRows::add(const json::value& row, std::int64_t page) {
  std::string id = id_of(row);
  if (id.empty()) return {};
  const FirstOccurrence now{.digest = static_cast<std::uint32_t>(std::hash<json::value>()(row)),
                            .page = static_cast<std::uint32_t>(page)};
  if (remembered_ > 0 && rows_.size() == remembered_) older_rows_ = std::exchange(rows_, {});
  const auto older = older_rows_.find(id);
  const auto [first, is_new] =
      older != older_rows_.end() ? std::pair(older, false) : rows_.try_emplace(std::move(id), now);
  return {.has_id = true,
          .repeated = !is_new,
          .differs = first->second.digest != now.digest,
          .page = first->second.page};
}

}  // namespace labport::brapi
