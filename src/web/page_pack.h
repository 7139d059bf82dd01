#pragma once

#include <string_view>

namespace labport::web {

// The built page, as ui/scripts/pack-page.ts writes it.
[[nodiscard]] std::string_view page_pack();

}  // namespace labport::web
