// Telling where pugixml's word is enough.
//
// pugixml passes some malformed XML, and expat, which passes none, is ten times slower. Markup of
// elements alone that pugixml accepts, and that meets all three tests here, is well formed, so only
// the rest needs expat. A property test holds this claim against expat.
#pragma once

#include <string_view>

#include "mzml/xml/nodes.h"

namespace labport::mzml {

// Any "&" but those of XML's five entities. pugixml would keep an unknown one as if it were text.
[[nodiscard]] bool has_unusual_reference(std::string_view markup);

// Printable ASCII and white space only, and no "]]>".
[[nodiscard]] bool has_plain_characters(std::string_view markup);

// No element repeats an attribute, has very many, or has a "<" in one.
[[nodiscard]] bool has_plain_attributes(Node root);

}  // namespace labport::mzml
