// Parsing parameters is most of the cost of a pass over metadata, and most parameters do not matter
// to it. Those in the usual spelling are cut down before the parser sees them; any other spelling
// reaches it whole, and gives the same facts.
#pragma once

#include <string>

#include "mzml/xml/scanner.h"

namespace labport::mzml {

// Appends `text`, a stretch of a record outside its binaries, to `markup`. `params` are the
// record's remaining Piece::params, and loses those that lie in `text`. A term that labport has no
// use for is left out, and the others keep only what TermUse says.
void append_abridged(std::string_view text, std::span<const std::string_view>& params,
                     std::string& markup);

}  // namespace labport::mzml
