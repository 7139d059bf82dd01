// A tool's result as a model is given it, and the warnings that a person is given whatever the
// model makes of them.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"

namespace labport::chat {

// Each once, from the result and from the handles in it, but never from its rows.
[[nodiscard]] std::vector<std::string> warnings_in(std::string_view tool,
                                                   const json::object& result);

struct Shortened {
  json::object result;
  bool is_cut = false;  // The result then says so itself, under `shortened`.
};

// `result` within about `max_bytes` of JSON: its lists and texts lose their ends. Its caveats stay,
// even if they alone are longer than that.
[[nodiscard]] Shortened shortened(const json::object& result, std::size_t max_bytes);

}  // namespace labport::chat
