// The time of an observation, which people and servers write with more or less precision.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace labport::brapi {

struct ObservationTime {
  std::chrono::sys_seconds clock;  // As written, whatever the offset. A date alone is its midnight.
  std::chrono::seconds length{};   // The last unit written: a day, an hour, a minute or a second.
  std::optional<std::chrono::minutes> offset;
  std::string fraction;  // The digits after the second. They are sent, but never compared.

  // Nothing unless `text` is ISO 8601 and names at least a day.
  [[nodiscard]] static std::optional<ObservationTime> parse(std::string_view text);

  // A time that has no offset is taken as UTC.
  [[nodiscard]] std::chrono::sys_seconds utc() const {
    return clock - offset.value_or(std::chrono::minutes(0));
  }
  [[nodiscard]] bool is_utc() const { return utc() == clock; }

  // The same instant, with no offset from UTC.
  [[nodiscard]] ObservationTime in_utc() const;

  // In full, as the standard asks: 2024-07-31T09:30:00+02:00.
  [[nodiscard]] std::string text() const;
};

enum class TimeMatch : std::uint8_t {
  different,
  // What a server would store that keeps less than it is sent: no time, the day alone, or the
  // clock reading without its offset. Another scoring can look the same.
  coarsened,
  same,  // The times overlap, as a day does with each hour in it, or none was given.
};

[[nodiscard]] TimeMatch match_times(const std::optional<ObservationTime>& given,
                                    const std::optional<ObservationTime>& stored);

}  // namespace labport::brapi
