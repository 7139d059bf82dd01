#include "app/settings/catalogue_options.h"

#include <algorithm>

#include "catalogue/documents.h"
#include "tools/workspace/table_options.h"

namespace labport::app {
namespace {

// Removes a key that holds text, and gives that text or "".
std::string take_text(json::object& options, std::string_view key) {
  std::string text(string_at(options, key).value_or(""));
  if (!text.empty()) options.erase(key);
  return text;
}

// Fills the `options` and `nested` of a LocalSource or a NestedSource. `place` names it in errors.
template <class Source>
// NOLINTNEXTLINE(misc-no-recursion): the TOML parser bounds the depth.
Result<void> read_file_options(json::object options, const GivenValue& entry,
                               const std::string& place, Source& source) {
  const json::value nested = member(options, "nested");
  options.erase("nested");
  const Result<tables::Options> table = tools::table_options_from(options);
  if (!table)
    return entry.invalid(fmt::format("has a wrong option{}. {}", place, table.error().message));
  source.options.table = *table;
  source.options.shapes_cells = std::ranges::any_of(
      options, [](const auto& one) { return one.key() != "file" && one.key() != "encoding"; });
  if (nested.is_null()) return {};
  const auto malformed = entry.invalid(
      R"(takes nested.NAME = { file = "…", key = "…" }, where NAME is one word, and perhaps a parent_key.)");
  if (!nested.is_object()) return malformed;
  for (const auto& [name, value] : nested.get_object()) {
    if (!value.is_object() || !catalogue::is_plain_word(name)) return malformed;
    json::object inner = value.get_object();
    catalogue::NestedSource& one =
        source.nested.emplace_back(name, string_at(inner, "file").value_or(""));
    one.key = take_text(inner, "key");
    one.parent_key = take_text(inner, "parent_key");
    if (one.parent_key.empty()) one.parent_key = one.key;
    if (one.path.empty() || one.key.empty()) return malformed;
    TRY(read_file_options(std::move(inner), entry, " in nested." + one.name, one));
  }
  return {};
}

}  // namespace

Result<void> apply_catalogue_options(const GivenValue& entry, catalogue::LocalSource& source) {
  if (entry.options.empty()) return {};
  return read_file_options(entry.options, entry, "", source);
}

}  // namespace labport::app
