#include "brapi/uploads/observation_time.h"

#include <fmt/format.h>

#include "base/dates.h"
#include "base/iso_time.h"
#include "base/text.h"

namespace labport::brapi {

std::optional<ObservationTime> ObservationTime::parse(std::string_view text) {
  text = trim(text);
  const std::optional<IsoDateTime> parsed = parse_iso_date_time(text, ZeroPadding::required);
  if (!parsed || text.size() < kDayLength) return std::nullopt;
  const ClockTime clock = parsed->clock.value_or(ClockTime{.precision = std::chrono::days(1)});
  return ObservationTime{.clock = parsed->day + clock.since_midnight,
                         .length = clock.precision,
                         .offset = parsed->utc_offset,
                         .fraction = std::string(clock.fraction)};
}

ObservationTime ObservationTime::in_utc() const {
  return {
      .clock = utc(), .length = length, .offset = std::chrono::minutes(0), .fraction = fraction};
}

std::string ObservationTime::text() const {
  constexpr std::size_t kLengthToSeconds = std::string_view("2024-07-31T09:30:00").size();
  std::string text = iso_date(std::chrono::milliseconds(clock.time_since_epoch()).count())
                         .substr(0, kLengthToSeconds);
  if (!fraction.empty()) text += '.' + fraction;
  if (is_utc()) return text + 'Z';
  const std::chrono::hh_mm_ss ahead(clock - utc());
  return fmt::format("{}{}{:02}:{:02}", text, ahead.is_negative() ? '-' : '+',
                     ahead.hours().count(), ahead.minutes().count());
}

TimeMatch match_times(const std::optional<ObservationTime>& given,
                      const std::optional<ObservationTime>& stored) {
  using std::chrono::sys_seconds;
  if (!given) return TimeMatch::same;
  if (!stored) return TimeMatch::coarsened;
  const auto overlap = [&](sys_seconds given_start, sys_seconds stored_start) {
    return given_start < stored_start + stored->length &&
           stored_start < given_start + given->length;
  };
  if (overlap(given->utc(), stored->utc())) return TimeMatch::same;
  const bool same_reading = overlap(given->clock, stored->clock);
  if (same_reading && (!given->offset || !stored->offset)) return TimeMatch::same;
  const auto starts_day_of = [&](sys_seconds time) {
    return stored->clock == std::chrono::floor<std::chrono::days>(time);
  };
  const bool coarsened = (same_reading && stored->is_utc()) || starts_day_of(given->clock) ||
                         starts_day_of(given->utc());
  return coarsened ? TimeMatch::coarsened : TimeMatch::different;
}

}  // namespace labport::brapi
