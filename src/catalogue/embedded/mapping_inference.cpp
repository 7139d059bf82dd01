#include "catalogue/embedded/mapping_inference.h"

#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/dates.h"
#include "base/json.h"
#include "base/key_hash.h"
#include "base/parallel.h"
#include "base/text.h"
#include "catalogue/mapping.h"
#include "catalogue/reasons.h"
#include "tables/cell_parsing.h"

namespace labport::catalogue {
namespace {

// The kinds of value seen at one path of the documents, and at each path below it.
class FieldSurvey {
 public:
  Result<void> add_members(const json::object& object, std::size_t& fields) {
    for (const auto& [key, value] : object) {
      FieldSurvey& member = child(key, fields);
      if (fields > kMaxFields)
        return fail(kBadCatalogue, "there are more than {} fields.", kMaxFields);
      if (member.seen_ == 0 && (trim(key).empty() || std::string_view(key).contains('.'))) {
        return fail(kBadCatalogue, "{} cannot name a field.", quote(key));
      }
      TRY(member.add(value, false, fields));
    }
    return {};
  }

  void declare(std::string_view path, const std::string& type, std::size_t& fields) {
    const std::size_t dot = path.find('.');
    FieldSurvey& member = child(path.substr(0, dot), fields);
    if (dot != std::string_view::npos) return member.declare(path.substr(dot + 1), type, fields);
    member.declared_ = type;
  }

  void merge(const FieldSurvey& other, std::size_t& fields) {
    seen_ |= other.seen_;
    for (const FieldSurvey& one : other.children_) child(one.key_, fields).merge(one, fields);
  }

  // Where values and objects mix, the field is an object, and indexing fails at the first value.
  [[nodiscard]] json::object mapping() const {
    json::object entry;
    if (has(kListedObject)) entry["type"] = "nested";
    if (seen_ != 0 && !has(kObject)) entry["type"] = scalar_type();
    if (seen_ == 0 && children_.empty()) entry["type"] = "keyword";
    if (declared_ == "nested" || (!declared_.empty() && seen_ == 0)) entry["type"] = declared_;
    if (has(kSpacedDate) && scalar_type() == "date") {
      entry["format"] = "strict_date_optional_time||yyyy-MM-dd HH:mm:ss||epoch_millis";
    }
    if (!children_.empty()) entry["properties"] = properties();
    return entry;
  }

  [[nodiscard]] json::object properties() const {
    json::object all;
    for (const FieldSurvey& one : children_) all[one.key_] = one.mapping();
    return all;
  }

  // Warns where a person would expect another type, or a number has lost digits.
  void add_type_warnings(const std::string& name, Caveats& caveats) const {
    for (const FieldSurvey& one : children_)
      one.add_type_warnings(name.empty() ? one.key_ : name + '.' + one.key_, caveats);
    if (seen_ == 0 || has(kObject) || declared_ == "keyword") return;
    std::string_view warning;
    if (scalar_type() != "keyword") {
      if (has(kHuge) && has(kReal))
        warning =
            "has numbers of more than 15 digits, which a double rounds. If they are ids, quote "
            "them";
    } else if (has(kInteger | kReal | kBoolean) ||
               (has(kDate | kSpacedDate) && !has(kText | kNumeral))) {
      warning =
          "mixes kinds of value, so it is a keyword, which has no ranges and sorts as text. Write "
          "a missing value as null";
    } else if (has(kNumeral | kOtherDate) && !has(kText)) {
      warning =
          "has numbers in quotes or dates that are not ISO 8601, so it is a keyword, which has no "
          "ranges and sorts as text";
    }
    if (warning.empty()) return;
    caveats.add({.kind = "unexpected_field_type",
                 .text = fmt::format("The field {} {}.", with_plain_dots(name), warning),
                 .columns = {with_plain_dots(name)}});
  }

 private:
  static constexpr unsigned kBoolean = 1;
  static constexpr unsigned kInteger = 2;
  static constexpr unsigned kReal = 4;
  static constexpr unsigned kDate = 8;
  static constexpr unsigned kSpacedDate = 16;
  static constexpr unsigned kText = 32;
  static constexpr unsigned kObject = 64;
  static constexpr unsigned kListedObject = 128;
  static constexpr unsigned kBlank = 256;
  static constexpr unsigned kNumeral = 512;  // These two are text that looks like something else.
  static constexpr unsigned kOtherDate = 1024;
  static constexpr unsigned kHuge = 2048;

  [[nodiscard]] bool has(unsigned kinds) const { return (seen_ & kinds) != 0; }

  [[nodiscard]] std::string_view scalar_type() const {
    // Exported data often has "" for a missing number, and a cluster reads it as missing too.
    const auto only = [&](unsigned kinds) { return has(kinds) && !has(~(kinds | kBlank | kHuge)); };
    if (declared_ == "keyword") return "keyword";
    if (seen_ == kBoolean) return "boolean";
    if (only(kInteger)) return "long";
    if (only(kInteger | kReal)) return "double";
    return only(kDate | kSpacedDate) && !has(kBlank) ? "date" : "keyword";
  }

  static unsigned kind_of(std::string_view text) {
    constexpr std::size_t kSpacedLength = std::string_view("2020-06-15 08:30:00").size();
    if (text.empty()) return kBlank;
    // Digits with a leading zero are an id, not a number.
    if (parse_finite(text) && (!text.starts_with('0') || text == "0" || text.starts_with("0.")))
      return kNumeral;
    if (text.size() < kDayLength || !parse_iso_date(text))
      return tables::resembles_date(text) ? kOtherDate : kText;
    if (!text.contains(' ')) return kDate;
    return text.size() == kSpacedLength && text[kSpacedLength - 3] == ':' ? kSpacedDate
                                                                          : kOtherDate;
  }

  FieldSurvey& child(std::string_view key, std::size_t& fields) {
    if (const auto known = places_.find(key); known != places_.end())
      return children_[known->second];
    ++fields;
    places_.emplace(key, children_.size());
    children_.emplace_back().key_ = key;
    return children_.back();
  }

  Result<void> add(const json::value& value, bool listed, std::size_t& fields) {
    if (value.is_array()) {
      for (const json::value& item : value.get_array()) TRY(add(item, true, fields));
    } else if (value.is_object()) {
      seen_ |= listed ? kObject | kListedObject : kObject;
      return add_members(value.get_object(), fields);
    } else if (value.is_string()) {
      if (!has(kText)) seen_ |= kind_of(value.get_string());
    } else if (value.is_number()) {
      seen_ |= value.is_int64() ? kInteger : (value.is_double() ? kReal : kText);
      if (std::abs(value.to_number<double>()) > kMaxSafeInteger) seen_ |= kHuge;
    } else if (value.is_bool()) {
      seen_ |= kBoolean;
    }
    return {};
  }

  std::string key_;
  std::string declared_;  // See DeclaredField::type.
  unsigned seen_ = 0;
  std::vector<FieldSurvey> children_;  // In the order first met.
  boost::unordered_flat_map<std::string, std::size_t, KeyHash, std::equal_to<>> places_;
};

}  // namespace

Result<json::object> infer_index(const DocumentFile& documents, Caveats& caveats,
                                 const Work& work) {
  std::vector<FieldSurvey> parts(documents.batch_count());
  std::atomic<std::uint64_t> done = 0;
  TRY(parallel_for(parts.size(), worker_threads(), [&](std::size_t batch) -> Result<void> {
    TRY(work.check());
    work.report({.stage = "finding the fields", .done = done++, .total = parts.size()});
    std::size_t fields = 0;
    return documents.visit_batch(batch, [&](const json::object& document) {
      return parts[batch].add_members(document, fields);
    });
  }));
  FieldSurvey whole;
  std::size_t fields = 0;
  for (const auto& [name, type] : documents.declared) whole.declare(name, type, fields);
  for (const FieldSurvey& part : parts) whole.merge(part, fields);
  whole.add_type_warnings("", caveats);
  const json::object settings{{"index.mapping.total_fields.limit", kMaxFields},
                              {"index.mapping.nested_fields.limit", kMaxFields},
                              {"index.mapping.nested_objects.limit", 1'000'000}};
  return json::object{{"settings", settings},
                      {"mappings", json::object{{"properties", whole.properties()}}}};
}

}  // namespace labport::catalogue
