#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace labport::mzml {

BOOST_DEFINE_FIXED_ENUM_CLASS(IssueCode, std::uint8_t, parse_error, not_mzml, invalid_integer,
                              duplicate_id, missing_id, missing_reference, count_mismatch,
                              unsupported_or_missing_encoding, unsupported_or_missing_compression,
                              missing_binary, encoded_length_mismatch, array_length_mismatch,
                              decode_error, missing_dependency, unknown_index_kind,
                              index_ids_mismatch, invalid_index_offset, invalid_index_list_offset,
                              invalid_isolation_window)

struct Issue {
  IssueCode code{};
  std::string message;
  std::string location;  // Such as `spectrum[scan=3]/binaryDataArray[0]`.
  std::string_view severity = "error";
};

// Counts every issue, and keeps the first few.
class IssueList {
 public:
  explicit IssueList(std::size_t most_kept) : most_kept_(most_kept) {}

  void add(IssueCode code, std::string location, std::string message) {
    ++count_;
    if (is_full()) return;
    kept_.push_back({.code = code, .message = std::move(message), .location = std::move(location)});
  }

  void append(const IssueList& later) {
    count_ += later.count_;
    for (const Issue& issue : later.kept_) {
      if (!is_full()) kept_.push_back(issue);
    }
  }

  [[nodiscard]] bool is_full() const { return kept_.size() == most_kept_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] const std::vector<Issue>& kept() const { return kept_; }

 private:
  std::size_t most_kept_;
  std::uint64_t count_ = 0;
  std::vector<Issue> kept_;
};

}  // namespace labport::mzml
