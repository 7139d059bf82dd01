// Any edits of a catalogue's index in the cache: its answers are those found without a cache.
// FUZZ_CATALOGUE names the catalogue's folder.
#include "fuzz/cache_edits.h"
#include "fuzz/catalogue_answers.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  static const fs::path donors = folder_in("FUZZ_CATALOGUE");
  static const fs::path folder = scratch() / "cache";
  static const cache::Cache disk(folder, cache::kDefaultBytes);
  static const std::string expected = catalogue_answers(donors, {}).value();
  static const CacheEntries sound = [] {
    require(catalogue_answers(donors, disk) == expected, "it is indexed");
    return entries_in(folder);
  }();
  write_edited(sound, input);
  require(catalogue_answers(donors, disk) == expected, "the answers are those without a cache");
}

}  // namespace labport::fuzz
