#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace labport::mzml {

// Flaws that do not stop a file from being read, but that whoever uses the answer should hear of.
enum class Flaw : std::uint8_t {
  stray_bytes,
  undefined_group,
  unreadable_number,
  time_without_unit,
  unknown_time_unit,
  wrong_encoded_length,
  missing_id,
  duplicate_id,
};

// Counts each kind of flaw, and remembers where it first occurred.
class Notes {
 public:
  // `where` reads like `spectrum "scan=3"`.
  void add(Flaw flaw, std::string_view where);
  void append(const Notes& later);

  [[nodiscard]] std::uint64_t count(Flaw flaw) const;

  // One sentence for each kind found.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Tally {
    std::uint64_t count = 0;
    std::string first;
  };
  std::map<Flaw, Tally> tallies_;
};

}  // namespace labport::mzml
