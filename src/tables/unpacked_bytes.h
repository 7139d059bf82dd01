// A file's bytes, inflated if it is gzipped. Private to this library.
#pragma once

#include <functional>
#include <string_view>

#include "base/file.h"

namespace labport::tables {

// Hands them over in pieces of at most a mebibyte. Fails with `table_too_large` as soon as more
// than `max_inflated` have been inflated, and with `bad_table` if the gzip data is cut or damaged.
[[nodiscard]] Result<void> read_unpacked(const SourceFile& file, std::int64_t max_inflated,
                                         const std::function<Result<void>(std::string_view)>& take);

}  // namespace labport::tables
