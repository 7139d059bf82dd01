// The indexes that a file brings along. They are often stale, so all that they give is a place to
// look, and whatever is wrong with them just means that there is no hint.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/file.h"
#include "mzml/bytes/storage.h"
#include "mzml/options.h"
#include "mzml/record_kind.h"

namespace labport::mzml {

// From the <indexList> of a plain file: the record's offset, if just one entry names it.
[[nodiscard]] std::optional<std::uint64_t> offset_hint(const SourceFile& file,
                                                       const Storage& storage, RecordKind kind,
                                                       std::string_view id,
                                                       const ReadOptions& options);

// From pymzML's index in a gzip header: where the deflate data of the record's member begins.
[[nodiscard]] std::optional<std::uint64_t> member_hint(const SourceFile& file, RecordKind kind,
                                                       std::string_view id);

}  // namespace labport::mzml
