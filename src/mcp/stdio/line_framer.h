#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace labport::mcp {

// Cuts a byte stream into lines, holding no more than one line of the allowed length.
class LineFramer {
 public:
  // Gets each line that is not blank, or nothing, once, as soon as a line proves too long.
  using OnLine = std::function<void(std::optional<std::string_view>)>;

  LineFramer(std::size_t max_bytes, OnLine on_line)
      : max_bytes_(max_bytes), on_line_(std::move(on_line)) {}

  void feed(std::string_view bytes);

  // Delivers a last line that lacks its line feed.
  void finish() { feed("\n"); }

 private:
  std::size_t max_bytes_;
  OnLine on_line_;
  std::string line_;
  bool skipping_ = false;
};

}  // namespace labport::mcp
