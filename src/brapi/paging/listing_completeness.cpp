#include "brapi/paging/listing_completeness.h"

namespace labport::brapi {

void check_listing_complete(const PagingHistory& history, std::string_view path,
                            PageDeduplicator& deduplicator) {
  Caveats& caveats = deduplicator.caveats();
  const std::int64_t count = deduplicator.listed();
  const std::int64_t distinct = deduplicator.distinct();
  const bool agrees = history.total == count || history.total == distinct;
  if (deduplicator.options().only_first_page_sent &&
      (count == history.first_page_size || history.withholds_next_row)) {
    caveats.add(
        {.severity = Severity::missing_rows,
         .kind = "list_ended_early",
         .text = fmt::format("{}: the server gives one page only, and its {} rows filled it. "
                             "Narrow the filters.",
                             path, count)});
    return;
  }
  if (history.repeated_page) {
    // The first page was short and came again, and the server seems not to page this list at all.
    const bool unpaged =
        *history.repeated_page == 1 && history.full_page_rows < history.first_page_size &&
        (deduplicator.options().any_shape ? history.total < count
                                          : history.total.value_or(0) == 0) &&
        (history.reported_size > history.full_page_rows || history.has_token_key ||
         (deduplicator.options().any_shape && history.reported_size != history.full_page_rows));
    // A total that is a multiple of 50 may be the server's cap on a page, so it too gets the
    // warning.
    if (unpaged ||
        (*history.repeated_page == 1 && agrees &&
         history.full_page_rows < history.first_page_size && history.full_page_rows % 50 == 0)) {
      caveats.add({.kind = "page_ignored",
                   .text = fmt::format("{}: the server ignores `page`, so its {} rows were "
                                       "taken to be all.",
                                       path, count)});
      return;
    }
    const bool ended = history.last_page_rows < history.full_page_rows;
    const bool unsure = *history.repeated_page == 1 &&
                        history.full_page_rows == history.first_page_size && !history.has_token_key;
    if (agrees ? unsure : !ended || history.total > count) {
      caveats.add(
          {.severity = Severity::missing_rows,
           .kind = "page_repeated",
           .text = fmt::format(
               "{}: page {} repeated earlier rows, so nothing past the first {} could be read{}.",
               path, *history.repeated_page, distinct,
               history.total > count ? fmt::format(" of a reported {}", *history.total) : "")});
      return;
    }
  }
  if (history.page_failed) return;
  // A row that is deleted midway moves the later ones up, so one may slip onto a page already read.
  if (agrees && history.first_total > count) {
    caveats.add(
        {.severity = Severity::missing_rows,
         .kind = "list_ended_early",
         .text = fmt::format("{}: the server's totalCount fell from {} to {} while its pages "
                             "were read, so rows may be missing. Call again.",
                             path, *history.first_total, count)});
  }
  if (agrees) return;
  if (deduplicator.overlapped() || history.total > count) {
    caveats.add(
        {.severity = Severity::missing_rows,
         .kind = "list_ended_early",
         .text = fmt::format(
             "{}: {}, so rows may be missing: {} came{}.", path,
             deduplicator.overlapped() ? "pages overlapped"
                                       : "the pages ended before the server's totalCount",
             distinct, history.total ? fmt::format(" of a reported {}", *history.total) : "")});
  } else if (history.total) {
    caveats.add(
        {.kind = "total_too_low",
         .text = fmt::format("{}: the server's totalCount is {}, but its pages hold {} rows. "
                             "Counts here are of those rows.",
                             path, *history.total, count)});
  }
}

}  // namespace labport::brapi
