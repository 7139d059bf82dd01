// A catalogue's fields, whichever back end holds it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace labport::catalogue {

// How a type's values compare. `other` is a type, such as ip, that only a cluster understands.
enum class FieldKind : std::uint8_t {
  keyword,
  text,
  boolean,
  integer,
  real,
  date,
  object,
  nested,
  other
};

// To an index every dot parts an object from its field. So a dot that belongs to a name, as in
// `Wt. (kg)`, is stored as this character, U+2024, in documents and mappings.
inline constexpr std::string_view kStoredDot = "\u2024";

[[nodiscard]] std::string with_stored_dots(std::string_view key);
[[nodiscard]] std::string with_plain_dots(std::string_view stored);

// How the indices behind one alias map a field.
enum class IndexAgreement : std::uint8_t {
  same,       // Alike, wherever they map it at all.
  widened,    // As different kinds of number, or of date. The field has the widest.
  different,  // So differently that no one query suits them all.
};

struct Field {
  std::string name;  // The whole dotted path.
  std::string type;  // As a mapping spells it.
  std::string display_name;
  std::optional<std::string> unit;
  std::optional<bool> is_array;  // Nothing where neither the config nor the data has told.
  bool declared_array = false;   // The config sets isArray to true.
  json::object options;          // The rest of its mapping, where that is known.

  std::string alias_of;  // For an `alias`, the field whose type and values it has.
  // A `text` field with a keyword subfield is a keyword. This is the subfield's whole name, and the
  // length above which a cluster leaves a value out of it.
  std::string keyword_subfield;
  std::optional<std::size_t> longest_in_subfield;
  IndexAgreement agreement = IndexAgreement::same;
  std::optional<std::pair<double, double>> range_of_every_index;  // If widened: what all can hold.
  bool indexed_without_fractions = false;  // It is a `double` that a cluster has indexed as `long`.

  bool key_as_written = false;  // Results show its key as it is, not as GraphQL would.

  // Schema::add sets these. It takes `name` as stored.
  std::string stored_name;
  FieldKind kind = FieldKind::other;
  std::size_t position = 0;
  const Field* parent = nullptr;
  const Field* level = nullptr;  // The innermost nested field around it.

  [[nodiscard]] std::string_view key() const;  // The last part of its stored name.
  [[nodiscard]] bool is_container() const {
    return kind == FieldKind::object || kind == FieldKind::nested;
  }
  [[nodiscard]] bool has_nanoseconds() const { return type == "date_nanos"; }
  // The name under which a cluster matches, sorts and counts its values.
  [[nodiscard]] const std::string& indexed_name() const {
    return keyword_subfield.empty() ? stored_name : keyword_subfield;
  }
  [[nodiscard]] bool is_ordered() const;  // It has ranges and statistics.
  [[nodiscard]] bool is_textual() const;  // Its values compare as text.

  // The nested fields around it, outermost first.
  [[nodiscard]] std::vector<const Field*> levels() const;
  [[nodiscard]] const Field* outermost_level() const;

  // False only if one entry of its level, or one document, is known to hold a single value.
  [[nodiscard]] bool repeats_in_entry() const;
  [[nodiscard]] bool repeats_in_document() const { return level != nullptr || repeats_in_entry(); }
};

// Fields point to each other, so a schema can move but not be copied.
class Schema {
 public:
  Schema() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a deque allocates as it moves.
  Schema(Schema&&) = default;
  Schema& operator=(Schema&&) = default;
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;
  ~Schema() = default;

  // Add a container before its fields. A container that was left out is added as an object.
  Field& add(Field field);

  [[nodiscard]] const std::deque<Field>& fields() const { return fields_; }
  [[nodiscard]] std::deque<Field>& fields() { return fields_; }
  [[nodiscard]] const Field* find(std::string_view name) const;

  // Like find(), but fails with `invalid_query`, suggesting the nearest name.
  [[nodiscard]] Result<const Field*> field(std::string_view name) const;
  // Like field(), but also fails for a container, which has no values of its own.
  [[nodiscard]] Result<const Field*> leaf(std::string_view name) const;

 private:
  std::deque<Field> fields_;
  std::map<std::string_view, Field*, std::less<>> by_name_;
};

[[nodiscard]] FieldKind kind_of_type(std::string_view type);

// The field's operators as get_catalogue_fields lists them, with Arranger's name `filter` for
// `wildcard`.
[[nodiscard]] std::vector<std::string> operators_of(const Field& field);

// A key as Arranger's GraphQL spells it.
[[nodiscard]] std::string graphql_name(std::string_view key);

// The keys under which a result shows a field.
[[nodiscard]] std::string hit_key(const Field& field);
[[nodiscard]] std::string aggregation_key(const Field& field);

}  // namespace labport::catalogue
