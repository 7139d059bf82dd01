#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/caveats.h"

namespace labport::mzml {

// Faults that do not stop a file from being read, but that become warnings on every answer about
// it.
BOOST_DEFINE_FIXED_ENUM_CLASS(Flaw, std::uint8_t, invalid_utf8, undefined_group, unreadable_number,
                              time_without_unit, unknown_time_unit, wrong_encoded_length,
                              missing_id, duplicate_id, time_of_minus_one, bounds_as_offsets,
                              unreadable_setting)

// Without the count and the place, a flaw reads the same in every run, so a batch says it once.
enum class FlawDetail : std::uint8_t { count_and_place, none };

// Counts each kind of flaw, and remembers where it first occurred.
class FlawCounts {
 public:
  // `where` reads like `spectrum "scan=3"`.
  void add(Flaw flaw, std::string_view where);
  void append(const FlawCounts& later);

  [[nodiscard]] std::uint64_t count(Flaw flaw) const;

  [[nodiscard]] bool empty() const { return occurrences_.empty(); }

  // One caveat for each kind found. Its columns are those of the tables in batch/.
  [[nodiscard]] Caveats caveats(FlawDetail detail) const;

  // For cached/packing.h.
  [[nodiscard]] auto& packed_members() { return occurrences_; }
  [[nodiscard]] const auto& packed_members() const { return occurrences_; }

 private:
  struct Occurrences {
    std::uint64_t count = 0;
    std::string first;
  };
  std::map<Flaw, Occurrences> occurrences_;
};

}  // namespace labport::mzml
