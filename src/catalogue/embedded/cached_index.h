// A local catalogue's index as an entry of the cache on disk.
//
// The entry has the index's arrays as they are in memory, the text of each document, and a small
// JSON head with the mapping and the caveats. Opening it reads the head and the nested levels. A
// field's postings and a document are read, and checked, only when a question needs them.
#pragma once

#include <functional>
#include <memory>

#include "cache/entry.h"
#include "cache/entry_writer.h"
#include "catalogue/embedded/index_builder.h"

namespace labport::catalogue {

inline constexpr unsigned kIndexFormatVersion = 1;

struct LocalIndex {
  Schema schema;
  Caveats caveats;
  std::shared_ptr<const InvertedIndex> index;
};

// `schema` was made from `mappings` and `config`. Fails only with `cancelled`: any other failure
// stays with the writer.
[[nodiscard]] Result<void> write_index(const MemoryIndex& index, const Schema& schema,
                                       const json::object& mappings, const json::object& config,
                                       cache::EntryWriter& writer, const Work& work);

// Builds the same index again, from the same revisions of its files.
using IndexRebuilder = std::function<Result<std::shared_ptr<const InvertedIndex>>(const Work&)>;

// Fails if what it reads is damaged. Damage that a question meets later is no failure: that read
// and all later ones go to the index that `rebuild` gives, which numbers everything alike.
[[nodiscard]] Result<LocalIndex> read_index(std::shared_ptr<const cache::Entry> entry,
                                            IndexRebuilder rebuild);

// Reads and checks every array of an entry.
[[nodiscard]] Result<void> check_whole_index(const cache::Entry& entry, const Work& work);

}  // namespace labport::catalogue
