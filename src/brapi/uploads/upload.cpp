#include "brapi/uploads/upload.h"

#include <fmt/format.h>

#include <algorithm>

namespace labport::brapi {

std::int64_t Upload::count(RowAction action) const {
  return std::ranges::count(rows, action, &UploadRow::action);
}

std::int64_t Upload::count(RowOutcome outcome) const {
  return std::ranges::count(rows, std::optional(outcome), &UploadRow::outcome);
}

std::string Upload::indexes_of(const std::function<bool(const UploadRow&)>& passes,
                               std::size_t max_bytes) const {
  std::string text;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!passes(rows[index])) continue;
    if (text.size() > max_bytes) return text + ", …";
    const std::size_t first = index;
    while (index + 1 < rows.size() && passes(rows[index + 1])) ++index;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", first);
    if (index > first) text += fmt::format("-{}", index);
  }
  return text;
}

}  // namespace labport::brapi
