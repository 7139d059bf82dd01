// The SQON grammar as data, for callers that write their own.
#pragma once

#include "base/error.h"

namespace labport::catalogue {

// With the keys of Arranger's /introspection/sqon.
[[nodiscard]] json::object sqon_grammar();

}  // namespace labport::catalogue
