// Selecting a document's fields, and shaping them for a result or a table.
#pragma once

#include <span>
#include <vector>

#include "catalogue/schema.h"

namespace labport::catalogue {

struct SelectedField {
  const Field* field = nullptr;
  std::vector<SelectedField> children;
};

using Selection = std::vector<SelectedField>;

// `leaves` as a tree, in the order first named.
[[nodiscard]] Selection select(std::span<const Field* const> leaves);

// Letters in any script, digits and underscores, and hyphens between them.
[[nodiscard]] bool is_plain_word(std::string_view key);

// Whether a person means the dots of a key as a path, as in `site.name`, and not as part of a name,
// as in `Wt. (kg)` or `PM2.5`.
[[nodiscard]] bool reads_as_path(std::string_view key);

// Stores the dots of each key that does not read as a path, so that they stay part of its name.
void keep_dots_in_names(json::value& document);

// Turns {"a.b": 1} into {"a": {"b": 1}}, as an index reads it, and NaN into null.
void normalize_document(json::value& document);

// A normalized document as a hit: GraphQL's names, null for what is absent, and values of their
// field's type. A list is never cut to its first value.
[[nodiscard]] json::object as_hit(const json::object& document, const Selection& selection);

// Appends the values in `value`, which may be a list of lists, leaving out nulls.
void flatten(const json::value& value, std::vector<const json::value*>& values);

}  // namespace labport::catalogue
