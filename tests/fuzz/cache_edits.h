// Damage to the entries of a cache, as an input describes it.
#pragma once

#include "cache/format.h"
#include "fuzz/target.h"

namespace labport::fuzz {

using CacheEntries = std::map<fs::path, std::string>;

inline CacheEntries entries_in(const fs::path& folder) {
  CacheEntries entries;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    entries[path] = SourceFile::open(path, "entry").value().read_text(0, SIZE_MAX).value();
  }
  require(!entries.empty(), "the cache has an entry");
  return entries;
}

// Takes five bytes: what to do, where, and a value.
inline void edit_entry(std::string& entry, std::string_view& input) {
  const std::size_t action = take_choice(input);
  std::size_t distance = 0;
  for (int i = 0; i < 3; ++i) distance = (distance << 8U) + take_choice(input);
  const auto value = static_cast<char>(take_choice(input));
  if (entry.empty()) return;
  distance %= entry.size();
  const std::size_t at = action % 2 == 0 ? distance : entry.size() - 1 - distance;
  switch (action / 2 % 8) {
    case 0:
      entry.resize(at);
      break;
    case 1:
      entry.insert(at, 1, value);
      break;
    case 2:  // Another block takes this one's place.
      entry.replace(at - (at % cache::kBlockBytes), cache::kBlockBytes,
                    entry.substr(0, cache::kBlockBytes));
      break;
    default:
      entry[at] = value;
  }
}

inline void write_edited(CacheEntries entries, std::string_view input) {
  while (!input.empty()) {
    const auto which = static_cast<std::ptrdiff_t>(take_choice(input) % entries.size());
    edit_entry(std::next(entries.begin(), which)->second, input);
  }
  for (const auto& [path, bytes] : entries) write_file(path, bytes);
}

}  // namespace labport::fuzz
