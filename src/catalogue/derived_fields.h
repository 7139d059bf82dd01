// Fields that a mapping defines but documents do not hold: `alias` and `constant_keyword`.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "catalogue/schema.h"

namespace labport::catalogue {

// It keeps no reference to the schema. The const members are thread-safe.
class DerivedFields {
 public:
  DerivedFields() = default;
  explicit DerivedFields(const Schema& schema);

  // Writes their values into a normalized document.
  void fill(json::object& document) const;

 private:
  struct Derivation {
    std::string level;   // The nested field around it, or empty. The other paths start there.
    std::string path;    // Of the field itself.
    std::string source;  // Of an alias's target. If empty, the value is `constant`.
    json::value constant;
  };

  std::vector<Derivation> derivations_;
};

}  // namespace labport::catalogue
