#include "catalogue/opensearch/cut_fractions.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "catalogue/documents.h"
#include "catalogue/values.h"

namespace labport::catalogue {
namespace {

constexpr int kDocumentsReadForFractions = 1000;

bool has_fraction_at(const json::value& value, std::string_view path) {
  if (const json::array* items = value.if_array()) {
    return std::ranges::any_of(
        *items, [&](const json::value& item) { return has_fraction_at(item, path); });
  }
  if (path.empty()) return has_fraction(value);
  const std::size_t dot = path.find('.');
  return value.is_object() &&
         has_fraction_at(member(value.get_object(), path.substr(0, dot)),
                         dot == std::string_view::npos ? "" : path.substr(dot + 1));
}

std::set<std::string> fields_with_fractions(const json::value& reply,
                                            const std::map<std::string, Schema>& by_index) {
  std::set<std::string> names;
  for (const json::value& hit : as_list(member(reply, {"hits", "hits"}))) {
    const auto schema = by_index.find(scalar_text(member(hit, {"_index"})));
    if (schema == by_index.end()) continue;
    json::value document = member(hit, {"_source"});
    normalize_document(document);
    for (const Field& field : schema->second.fields()) {
      if (field.type == "long" && has_fraction_at(document, field.name)) names.insert(field.name);
    }
  }
  return names;
}

}  // namespace

Result<void> widen_fields_with_fractions(const Cluster& cluster,
                                         const std::map<std::string, Schema>& by_index,
                                         Schema& merged, Caveats& caveats, const Work& work) {
  std::set<std::string> longs;
  for (const auto& [index, schema] : by_index) {
    for (const Field& field : schema.fields()) {
      if (field.type == "long") longs.insert(field.name);
    }
  }
  if (longs.empty()) return {};
  // In this order, the documents come from every shard.
  const Result<json::value> reply =
      cluster.search({{"size", kDocumentsReadForFractions},
                      {"sort", "_doc"},
                      {"_source", json::array(longs.begin(), longs.end())}},
                     work);
  // The search that the user asked for will report a cluster that fails.
  if (!reply) return work.check();
  const std::set<std::string> cut = fields_with_fractions(*reply, by_index);
  for (Field& field : merged.fields()) {
    const bool is_number = field.kind == FieldKind::integer || field.kind == FieldKind::real;
    if (!is_number || !cut.contains(field.alias_of.empty() ? field.name : field.alias_of)) continue;
    field.type = "double";
    field.kind = FieldKind::real;
    field.indexed_without_fractions = true;
    caveats.add(
        {.kind = "fractions_in_long",
         .text = fmt::format("{} is mapped as long but has fractions, so it is read as double.",
                             field.name),
         .columns = {field.name}});
  }
  return {};
}

}  // namespace labport::catalogue
