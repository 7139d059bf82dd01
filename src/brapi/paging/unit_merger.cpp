#include "brapi/paging/unit_merger.h"

#include <boost/container_hash/hash.hpp>

#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::string unit_id_of(const json::value& row) {
  return text_of(member(row, {kToleratedQuirks.repeated_row_id}));
}

// Null members do not count, as a held unit may have had them stripped, and its repeats have not.
std::size_t digest_without_nulls(std::string_view key, const json::value& value) {
  std::size_t content = 0;
  if (value.is_object()) {
    for (const auto& field : value.get_object()) {
      if (!field.value().is_null()) content += digest_without_nulls(field.key(), field.value());
    }
  } else if (value.is_array()) {
    for (const json::value& item : value.get_array())
      boost::hash_combine(content, digest_without_nulls("", item));
  } else {
    content = std::hash<json::value>()(value);
  }
  boost::hash_combine(content, key);
  return content;
}

}  // namespace

void UnitMerger::begin_listing() {
  held_by_id_.clear();
  passed_on_.clear();
}

Result<void> UnitMerger::pass_on_first() {
  HeldUnit& first = held_.front();
  if (const auto found = held_by_id_.find(unit_id_of(first.row));
      found != held_by_id_.end() && found->second == &first) {
    passed_on_.insert(std::hash<std::string>()(found->first));
    held_by_id_.erase(found);
  }
  TRY(take_(first.row));
  held_.pop_front();
  return {};
}

Result<void> UnitMerger::begin_page(const json::array& rows) {
  while (!held_.empty() && held_.front().last_seen + kWindow <= records_) TRY(pass_on_first());
  records_ += rows.size();
  for (const std::string_view key : words_of(kToleratedQuirks.merged_lists)) {
    for (const json::value& row : rows) records_ += as_list(member(row, {key})).size();
  }
  return {};
}

void UnitMerger::add(json::value unit) {
  std::string id = unit_id_of(unit);
  HeldUnit& held = held_.emplace_back(std::move(unit), records_);
  if (!id.empty()) held_by_id_[std::move(id)] = &held;
}

bool UnitMerger::merge(const json::object& repeat) {
  const std::string id = text_at(repeat, kToleratedQuirks.repeated_row_id);
  const auto found = held_by_id_.find(id);
  // A unit that was never added, as a filter dropped it, loses nothing.
  if (found == held_by_id_.end()) return !passed_on_.contains(std::hash<std::string>()(id));
  HeldUnit& held = *found->second;
  json::object& whole = held.row.get_object();
  for (const char* key : {"germplasmDbId", "studyDbId"}) {
    if (text_at(whole, key) != text_at(repeat, key)) return false;
  }
  held.last_seen = records_;
  const bool first_repeat = held.items.empty();
  for (const std::string_view key : words_of(kToleratedQuirks.merged_lists)) {
    if (first_repeat) {
      for (const json::value& item : array_at(whole, key))
        held.items.insert(digest_without_nulls(key, item));
    }
    for (const json::value& item : array_at(repeat, key)) {
      if (!held.items.insert(digest_without_nulls(key, item)).second) continue;
      json::value& list = whole[key];
      (list.is_array() ? list.get_array() : list.emplace_array()).push_back(item);
    }
  }
  return true;
}

Result<void> UnitMerger::finish() {
  while (!held_.empty()) TRY(pass_on_first());
  return {};
}

}  // namespace labport::brapi
