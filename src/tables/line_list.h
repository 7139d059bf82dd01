// The lines of a file that one message is about. Private to this library.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.h"

namespace labport::tables {

// Keeps the first few, and counts the rest.
class LineList {
 public:
  void add(std::int64_t line) {
    if (count_++ < kMostNamed) first_.push_back(line);
  }

  void append(const LineList& later) {
    for (const std::int64_t line : later.first_) add(line);
    count_ += later.count_ - later.first_.size();
  }

  [[nodiscard]] bool empty() const { return count_ == 0; }

  // "line 3", or "lines 3, 7, … and 12 more".
  [[nodiscard]] std::string shown() const {
    std::vector<std::string> numbers;
    numbers.reserve(first_.size());
    for (const std::int64_t line : first_) numbers.push_back(std::to_string(line));
    return fmt::format("line{} {}", count_ > 1 ? "s" : "", join_first(numbers, count_));
  }

 private:
  static constexpr std::size_t kMostNamed = 10;

  std::vector<std::int64_t> first_;
  std::size_t count_ = 0;
};

}  // namespace labport::tables
