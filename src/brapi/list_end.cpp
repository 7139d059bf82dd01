#include "brapi/list_end.h"

namespace labport::brapi {

void judge_end(const PagingHistory& seen, std::string_view path, Intake& intake) {
  Caveats& caveats = intake.caveats();
  const std::int64_t count = intake.listed();
  const std::int64_t distinct = intake.distinct();
  const bool agrees = seen.total == count || seen.total == distinct;
  if (seen.repeated_page) {
    // One short page, from a server that seems not to page this list at all.
    const bool unpaged =
        *seen.repeated_page == 1 && seen.step < seen.asked &&
        (intake.options().any_shape ? seen.total < count : seen.total.value_or(0) == 0) &&
        (seen.reported_size > seen.step || seen.names_tokens ||
         (intake.options().any_shape && seen.reported_size != seen.step));
    // So round a number may as well be a cap.
    if (unpaged ||
        (*seen.repeated_page == 1 && agrees && seen.step < seen.asked && seen.step % 50 == 0)) {
      caveats.warn(
          fmt::format("{}: the server ignores `page`, so its {} rows were "
                      "taken to be all.",
                      path, count));
      return;
    }
    const bool ended = seen.last_count < seen.step;
    const bool unsure = *seen.repeated_page == 1 && seen.step == seen.asked && !seen.names_tokens;
    if (agrees ? unsure : !ended || seen.total > count) {
      caveats.add_gap(fmt::format(
          "{}: page {} repeated earlier rows, so nothing past the first {} could be read{}.", path,
          *seen.repeated_page, distinct,
          seen.total > count ? fmt::format(" of a reported {}", *seen.total) : ""));
      return;
    }
  }
  if (seen.failed || !(intake.overlapped() || seen.total)) return;
  if (intake.overlapped() ? !agrees
                          : seen.total > count && (seen.uneven || seen.by_token || count == 0)) {
    caveats.add_gap(
        fmt::format("{}: {}, so rows may be missing: {} came{}.", path,
                    intake.overlapped() ? "pages overlapped" : "pages were short or ended early",
                    distinct, seen.total ? fmt::format(" of a reported {}", *seen.total) : ""));
  } else if (!agrees) {
    caveats.warn(
        fmt::format("{}: the server's totalCount is {}, but its pages end after {} rows. Counts "
                    "here are of those; if the total is right, the server withholds the rest.",
                    path, *seen.total, count));
  }
}

}  // namespace labport::brapi
