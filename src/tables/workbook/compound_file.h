// The container of an xls workbook: a compound file (MS-CFB), which holds named streams in sectors.
#pragma once

#include <string>
#include <string_view>

#include "base/file.h"

namespace labport::tables {

inline constexpr std::string_view kCompoundFileSignature = "\xD0\xCF\x11\xE0";

// The whole stream of a workbook's records. Fails with `bad_table` if any of its sectors is
// missing, and with `unsupported_table` if the file holds something else.
[[nodiscard]] Result<std::string> read_workbook_stream(const SourceFile& file);

}  // namespace labport::tables
