// The reasons that an analysis gives.
#pragma once

#include "base/error.h"

namespace labport::stats {

inline constexpr Reason kCannotAnalyze{
    .id = "cannot_analyze",
    .code = ErrorCode::validation,
    .hint = "Change the query or the columns named, as the message says."};

inline constexpr Reason kAnalysisTooLarge{
    .id = "analysis_too_large",
    .code = ErrorCode::validation,
    .hint = "Analyse fewer rows, or raise LABPORT_SQL_MEMORY_BYTES. No dataframe was lost."};

inline constexpr Reason kAnalysisTimeout{
    .id = "analysis_timeout",
    .code = ErrorCode::timeout,
    .hint = "Analyse fewer rows, or raise LABPORT_ANALYSIS_TIMEOUT_MS. No dataframe was lost."};

}  // namespace labport::stats
