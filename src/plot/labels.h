// Shortens the labels of a legend or an axis, so that each still tells what it stands for.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace labport::plot {

using FitsLabel = std::function<bool(std::string_view)>;

// Each label on one line, and short enough for `fits`, which must accept a few characters.
//
// A label that fits is kept. The others lose the words that the most labels share, and then their
// middle. No two come out alike: as a last resort they are numbered.
[[nodiscard]] std::vector<std::string> shorten_labels(std::vector<std::string> labels,
                                                      const FitsLabel& fits);

}  // namespace labport::plot
