// What a picture is asked to show, and what is said of it.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace labport::plot {

BOOST_DEFINE_FIXED_ENUM_CLASS(Kind, std::uint8_t, line, scatter, bar, histogram, stick, step, box,
                              heatmap)
BOOST_DEFINE_FIXED_ENUM_CLASS(Format, std::uint8_t, png, svg)

// All of its texts but `title` name columns.
struct Spec {
  Kind kind = Kind::line;
  std::string x;
  std::optional<std::string> y;
  std::optional<std::string> series;
  std::optional<std::string> title;
  std::optional<std::string> value;
  std::optional<std::string> lower;
  std::optional<std::string> upper;
  std::optional<std::string> panel;
  bool log_y = false;
};

// What the picture shows and what it leaves out, for a reader who cannot see it.
struct Summary {
  std::vector<std::string> lines;
};

}  // namespace labport::plot
