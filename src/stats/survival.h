// Right-censored survival: the table of events, and Kaplan-Meier curves.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace labport::stats {

struct Subject {
  double time = 0;  // Finite, and not negative.
  std::uint32_t group = 0;
  bool had_event = false;  // Otherwise the subject was censored at `time`.
};

// The subjects of one group whose follow-up ends at one time.
struct Exits {
  double time = 0;
  std::uint32_t group = 0;
  std::uint32_t events = 0;
  std::uint32_t censored = 0;
};

struct GroupFollowUp {
  std::int64_t subjects = 0;
  std::int64_t events = 0;
  std::optional<double> first_event;
  double last_time = 0;
};

// All that the curves and tests need to know. A subject who is censored at t is at risk at t.
struct EventTable {
  std::vector<Exits> exits;  // By time, and then by group.
  std::vector<GroupFollowUp> groups;
};

// Times that differ only by rounding error, as 0.1 + 0.2 and 0.3 do, are one time. O(n log n).
[[nodiscard]] EventTable tabulate_events(std::vector<Subject> subjects, std::size_t groups);

struct CurvePoint {
  double time = 0;
  std::uint32_t at_risk = 0;
  std::uint32_t events = 0;
  std::uint32_t censored = 0;
  double survival = 1;
  // 95% limits from Greenwood's variance of the logarithm. NaN where `survival` is 0.
  double lower = 1;
  double upper = 1;
};

// For each group, a point for each of its distinct times.
[[nodiscard]] std::vector<std::vector<CurvePoint>> kaplan_meier(const EventTable& table);

// The first time at which `height` is at most a half. If it is exactly a half there, and falls
// further later, the time midway to that fall.
[[nodiscard]] std::optional<double> median_time(std::span<const CurvePoint> curve,
                                                double CurvePoint::* height);

}  // namespace labport::stats
