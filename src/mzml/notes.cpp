#include "mzml/notes.h"

#include <fmt/format.h>

#include <utility>

namespace labport::mzml {
namespace {

std::string_view describe(Flaw flaw) {
  switch (flaw) {
    case Flaw::stray_bytes:
      return "Bytes that are not UTF-8 were replaced with U+FFFD";
    case Flaw::undefined_group:
      return "A parameter group is used but not defined, so its terms are missing";
    case Flaw::unreadable_number:
      return "A value that should be a finite number is not, and counts as missing";
    case Flaw::time_without_unit:
      return "A scan start time has no unit, and was taken as seconds";
    case Flaw::unknown_time_unit:
      return "A time has an unknown unit, and counts as missing";
    case Flaw::wrong_encoded_length:
      return "An array's text is not as long as its encodedLength says";
    case Flaw::missing_id:
      return "A record has no id, and can be read by position only";
    case Flaw::duplicate_id:
      return "An id repeats; by id the first record is read, and the others by position";
  }
  std::unreachable();
}

}  // namespace

void Notes::add(Flaw flaw, std::string_view where) {
  if (Tally& tally = tallies_[flaw]; tally.count++ == 0) tally.first = where;
}

void Notes::append(const Notes& later) {
  for (const auto& [flaw, tally] : later.tallies_) {
    const auto [found, is_new] = tallies_.emplace(flaw, tally);
    if (!is_new) found->second.count += tally.count;
  }
}

std::uint64_t Notes::count(Flaw flaw) const {
  const auto found = tallies_.find(flaw);
  return found != tallies_.end() ? found->second.count : 0;
}

std::vector<std::string> Notes::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [flaw, tally] : tallies_) {
    const std::string times = tally.count == 1 ? "" : fmt::format("{} times, first ", tally.count);
    warnings.push_back(fmt::format("{} ({}in {}).", describe(flaw), times, tally.first));
  }
  return warnings;
}

}  // namespace labport::mzml
