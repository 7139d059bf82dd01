#include "catalogue/embedded/embedded.h"

#include <algorithm>
#include <mutex>

#include "catalogue/embedded/index_loader.h"
#include "catalogue/embedded/indexed_documents.h"
#include "catalogue/reasons.h"
#include "db/names.h"
#include "tables/numbers_as_text.h"

namespace labport::catalogue {
namespace {

class EmbeddedIndex final : public Index {
 public:
  EmbeddedIndex(LocalIndex local, LocalFiles::Stamps files)
      : Index(std::move(local.schema)),
        documents_(std::move(local.index)),
        files_(std::move(files)) {
    caveats = std::move(local.caveats);
  }

  Result<SearchResult> search(const Search& search, const Work& work) const override {
    for (const SortKey& key : search.sort) TRY(check_sortable(*key.field));
    return documents_.search(search, work);
  }

  Result<Caveats> scan(const Search& search, const DocumentVisitor& visit,
                       const Work& work) const override {
    return documents_.scan(search, visit, work);
  }

  const IndexedDocuments* indexed_documents() const override { return &documents_; }

  std::vector<LineageInput> inputs() const override {
    std::vector<LineageInput> inputs;
    inputs.reserve(files_.size());
    for (const auto& [path, stamp] : files_) {
      inputs.push_back(LineageInput::of_file(path.filename(), path, stamp));
    }
    return inputs;
  }

 private:
  Result<void> check_sortable(const Field& field) const {
    const auto is_field = [&](const std::string& name) { return schema().find(name) == &field; };
    for (const Caveat& caveat : caveats.all()) {
      if (!tables::marks_numbers_as_text(caveat) ||
          std::ranges::none_of(caveat.columns, is_field)) {
        continue;
      }
      return fail(kInvalidQuery,
                  "sort: {0} would be ordered as text, where '9' comes after '100'. {1} In SQL, "
                  "order by TRY_CAST({2} AS DOUBLE). To sort it as text, name it in the "
                  "catalogue's `text_columns`.",
                  field.name, caveat.text, db::sql_name(field.name));
    }
    return {};
  }

  IndexedDocuments documents_;
  LocalFiles::Stamps files_;
};

class EmbeddedCatalogue final : public Catalogue {
 public:
  EmbeddedCatalogue(std::string id, LocalSource source, cache::Cache cache)
      : Catalogue(std::move(id), BackEnd::embedded),
        source_(std::move(source)),
        cache_(std::move(cache)) {}

  Result<CatalogueInfo> info(const Work& /*work*/) override {
    return CatalogueInfo::from_config(id(), TRY(TRY(LocalFiles::find(source_)).config()));
  }

  Result<std::shared_ptr<const Index>> open(const Work& work) override {
    std::unique_lock lock(mutex_, std::defer_lock);
    while (!lock.try_lock_for(std::chrono::milliseconds(50))) TRY(work.check());
    const IndexLoader loader = TRY(IndexLoader::find(source_, cache_));
    if (index_ && loader.stamps() == stamps_) return index_;
    index_.reset();  // Frees the old index before the new one is built.
    LocalIndex local = TRY(loader.load(work));
    stamps_ = loader.stamps();
    return index_ = std::make_shared<EmbeddedIndex>(std::move(local), stamps_);
  }

  Result<void> store_index(const Work& work) override {
    return TRY(IndexLoader::find(source_, cache_)).store(work);
  }

 private:
  const LocalSource source_;
  const cache::Cache cache_;
  std::timed_mutex mutex_;  // Guards the next two. Callers wait for one load.
  std::shared_ptr<const Index> index_;
  LocalFiles::Stamps stamps_;
};

}  // namespace

std::shared_ptr<Catalogue> embedded_catalogue(std::string id, LocalSource source,
                                              cache::Cache cache) {
  return std::make_shared<EmbeddedCatalogue>(std::move(id), std::move(source), std::move(cache));
}

}  // namespace labport::catalogue
