#include "mzml/flaws.h"

#include <fmt/format.h>

#include <utility>

namespace labport::mzml {
namespace {

std::string_view describe(Flaw flaw) {
  switch (flaw) {
    case Flaw::invalid_utf8:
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
      return "An id repeats. Asking by id gives the first such record; pass position for the "
             "others";
    case Flaw::time_of_minus_one:
      return "A scan start time is -1, which writers use for none, and counts as missing";
    case Flaw::bounds_as_offsets:
      return "An isolation window's offsets lie on either side of its target, and were taken as "
             "its bounds";
    case Flaw::unreadable_setting:
      return "A scan group, scan limit, collision energy or precursor intensity is unreadable, and "
             "counts as missing";
  }
  std::unreachable();
}

// Empty if it may be any.
std::vector<std::string> columns_affected_by(Flaw flaw) {
  switch (flaw) {
    case Flaw::time_without_unit:
    case Flaw::time_of_minus_one:
      return {"retention_time_seconds", "duration_seconds"};
    case Flaw::unknown_time_unit:
      return {"retention_time_seconds", "duration_seconds", "injection_time_ms", "drift_time_ms"};
    case Flaw::missing_id:
    case Flaw::duplicate_id:
      return {"id"};
    case Flaw::bounds_as_offsets:
      return {"isolation_lower_mz", "isolation_upper_mz"};
    case Flaw::unreadable_setting:
      return {"scan_group",       "scan_lower_mz",       "scan_upper_mz",
              "collision_energy", "precursor_intensity", "trace"};
    default:
      return {};
  }
}

}  // namespace

void FlawCounts::add(Flaw flaw, std::string_view where) {
  if (Occurrences& seen = occurrences_[flaw]; seen.count++ == 0) seen.first = where;
}

void FlawCounts::append(const FlawCounts& later) {
  for (const auto& [flaw, seen] : later.occurrences_) {
    const auto [found, is_new] = occurrences_.emplace(flaw, seen);
    if (!is_new) found->second.count += seen.count;
  }
}

std::uint64_t FlawCounts::count(Flaw flaw) const {
  const auto found = occurrences_.find(flaw);
  return found != occurrences_.end() ? found->second.count : 0;
}

Caveats FlawCounts::caveats(FlawDetail detail) const {
  Caveats caveats;
  for (const auto& [flaw, seen] : occurrences_) {
    std::string text(describe(flaw));
    if (detail == FlawDetail::count_and_place) {
      const std::string times = seen.count == 1 ? "" : fmt::format("{} times, first ", seen.count);
      text += fmt::format(" ({}in {})", times, seen.first);
    }
    caveats.add({.kind = std::string(enum_name(flaw)),
                 .text = text + '.',
                 .columns = columns_affected_by(flaw)});
  }
  return caveats;
}

}  // namespace labport::mzml
