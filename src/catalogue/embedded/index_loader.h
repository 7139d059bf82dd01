// Gets the index of a local catalogue: from the cache on disk, or else from its files.
#pragma once

#include "cache/cache.h"
#include "catalogue/embedded/cached_index.h"
#include "catalogue/embedded/local_files.h"

namespace labport::catalogue {

// For the files as they were when find() was called. The const members are thread-safe.
class IndexLoader {
 public:
  // Finds the files and their revisions. It reads no documents.
  [[nodiscard]] static Result<IndexLoader> find(const LocalSource& source, cache::Cache cache);

  [[nodiscard]] const LocalFiles::Stamps& stamps() const { return stamps_; }

  // An index that has to be built is also stored. No failure of the cache shows here.
  [[nodiscard]] Result<LocalIndex> load(const Work& work) const;

  // Leaves a whole, undamaged entry in the cache, or says why it cannot.
  [[nodiscard]] Result<void> store(const Work& work) const;

 private:
  struct Built {
    LocalIndex local;
    Result<void> stored;
  };

  IndexLoader(LocalSource source, cache::Cache cache, LocalFiles files, LocalFiles::Stamps stamps);

  [[nodiscard]] cache::Key key() const;
  [[nodiscard]] Result<void> check_unchanged() const;
  [[nodiscard]] Result<Built> build(const Work& work) const;
  [[nodiscard]] Result<std::shared_ptr<const InvertedIndex>> rebuild(const Work& work) const;

  LocalSource source_;
  cache::Cache cache_;
  LocalFiles files_;
  LocalFiles::Stamps stamps_;
};

}  // namespace labport::catalogue
