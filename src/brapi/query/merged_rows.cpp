#include "brapi/query/merged_rows.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

struct RowPlace {
  const ServerRows* server = nullptr;
  const ServerRows::Stored* row = nullptr;
};

// The rows of each PUI on which they merge.
std::map<std::string_view, std::vector<RowPlace>> rows_by_pui(std::span<const ServerRows> servers) {
  std::map<std::string_view, std::vector<RowPlace>> groups;
  for (const ServerRows& server : servers) {
    for (const ServerRows::Stored& row : server.rows()) {
      if (!row.pui.empty()) groups[row.pui].push_back({.server = &server, .row = &row});
    }
  }
  std::erase_if(groups, [](const auto& group) {
    return std::ranges::adjacent_find(group.second, {}, &RowPlace::server) != group.second.end();
  });
  return groups;
}

std::vector<std::string> conflicting_fields(const std::vector<SourceRecord>& sources,
                                            std::string_view id) {
  std::map<std::string_view, const json::value*> first_values;
  std::vector<std::string> fields;
  for (const SourceRecord& source : sources) {
    for (const auto& field : source.record) {
      if (field.value().is_null() || field.key() == id) continue;
      const json::value* first = first_values.emplace(field.key(), &field.value()).first->second;
      if (*first != field.value() && !std::ranges::contains(fields, std::string_view(field.key())))
        fields.emplace_back(field.key());
    }
  }
  return fields;
}

Result<MergedRow> merged_row(std::span<const RowPlace> places) {
  const std::string_view id = places.front().server->entity().id;
  MergedRow merged{.pui = unless_blank(places.front().row->pui)};
  for (const auto& [server, row] : places) {
    json::object record = std::move(TRY(parse_json(row->json)).as_object());
    merged.sources.push_back({.alias = server->alias(),
                              .dbId = unless_blank(text_at(record, id)),
                              .record = std::move(record)});
  }
  if (places.size() > 1) merged.conflicts = conflicting_fields(merged.sources, id);
  return merged;
}

}  // namespace

void ServerRows::add(const json::object& row) {
  const bool is_line = entity_->name == kGermplasm.name;
  rows_.push_back({.json = to_text(row),
                   .pui = is_line ? unless_blank(text_at(row, "germplasmPUI")).value_or("") : ""});
}

Result<void> merge_rows(std::span<const ServerRows> servers,
                        const std::function<Result<void>(const MergedRow&)>& take) {
  const auto groups = rows_by_pui(servers);
  for (const ServerRows& server : servers) {
    for (const ServerRows::Stored& row : server.rows()) {
      const RowPlace alone{.server = &server, .row = &row};
      const auto group = groups.find(row.pui);
      const std::span<const RowPlace> places =
          group != groups.end() ? std::span(group->second) : std::span(&alone, 1);
      if (places.front().row == &row) TRY(take(TRY(merged_row(places))));
    }
  }
  return {};
}

}  // namespace labport::brapi
