#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/work.h"
#include "mzml/index/facts.h"
#include "mzml/validator/issues.h"
#include "mzml/xml/walk.h"

namespace labport::mzml {

// Compares a file's own <indexList> with where its records really are.
class IndexChecks {
 public:
  using Places = ByKind<std::deque<RecordPlace>>;  // In file order.

  // `records` may still grow until finish().
  IndexChecks(const Places& records, bool check_offsets, Issues& issues, const Work& work)
      : records_(records), check_offsets_(check_offsets), issues_(issues), work_(work) {}

  void add(const IndexEntry& entry);

  // For a file that was read to its end.
  [[nodiscard]] Result<void> finish(const SourceFile& file, const Header& header);

  // The entries whose offset proved right.
  [[nodiscard]] std::uint64_t verified() const { return verified_; }

 private:
  struct Entry {
    std::string id;
    std::optional<std::uint64_t> offset;
  };

  void compare_ids(RecordKind kind);
  [[nodiscard]] Result<void> check_offsets(RecordKind kind);
  [[nodiscard]] Result<void> check_list_offset(const SourceFile& file, const Header& header);
  [[nodiscard]] std::optional<std::uint64_t> checked_offset(std::string_view text,
                                                            std::string location);

  const Places& records_;
  bool check_offsets_;
  Issues& issues_;
  const Work& work_;
  ByKind<std::vector<Entry>> entries_;
  std::uint64_t verified_ = 0;
};

}  // namespace labport::mzml
