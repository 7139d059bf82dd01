// Reads a user's text file as UTF-8, whatever its encoding and line endings.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tables/read_table.h"

namespace labport::tables {

[[nodiscard]] std::int64_t count_line_ends(std::string_view text);

// Hands over the file as UTF-8, in pieces, with no byte order mark and "\n" ending each line. A
// gzipped file is inflated, up to `options.max_unpacked_bytes`.
[[nodiscard]] Result<void> read_as_text(const SourceFile& file, const Options& options,
                                        const std::function<Result<void>(std::string_view)>& take);

[[nodiscard]] Result<std::string> read_whole_text(const SourceFile& file, const Options& options);

}  // namespace labport::tables
