#include "catalogue/embedded/index_loader.h"

#include "base/json.h"
#include "base/reasons.h"
#include "base/span.h"
#include "base/text.h"

namespace labport::catalogue {
namespace {

// How each file is read and joined. Their paths are in the key already, in the same order.
json::object reading_options(const ReadOptions& options, const std::vector<NestedSource>& nested) {
  json::array joins;
  for (const NestedSource& one : nested) {
    joins.push_back(
        json::array{one.name, one.key, one.parent_key, reading_options(one.options, one.nested)});
  }
  return {{"options", to_json(options)}, {"nested", std::move(joins)}};
}

}  // namespace

IndexLoader::IndexLoader(LocalSource source, cache::Cache cache, LocalFiles files,
                         LocalFiles::Stamps stamps)
    : source_(std::move(source)),
      cache_(std::move(cache)),
      files_(std::move(files)),
      stamps_(std::move(stamps)) {}

Result<IndexLoader> IndexLoader::find(const LocalSource& source, cache::Cache cache) {
  LocalFiles files = TRY(LocalFiles::find(source));
  LocalFiles::Stamps stamps = TRY(files.stamps());
  return IndexLoader(source, std::move(cache), std::move(files), std::move(stamps));
}

cache::Key IndexLoader::key() const {
  cache::Key key("catalogue", kIndexFormatVersion);
  for (const auto& [path, stamp] : stamps_) {
    // A link is not followed, since its own name tells the format and appears in warnings.
    std::error_code no_folder;
    key.add_source(fs::absolute(path, no_folder), stamp);
  }
  key.add_option("reading", to_text(reading_options(source_.options, source_.nested)));
  key.add_option("max_bytes", std::to_string(source_.max_bytes));
  // The same file may be the mapping, or a part of the config.
  key.add_option("mapping", files_.index.value_or("").native());
  return key;
}

Result<void> IndexLoader::check_unchanged() const {
  if (TRY(TRY(LocalFiles::find(source_)).stamps()) == stamps_) return {};
  return fail(kFileChanged, "{} changed while it was read.",
              quote(source_.path.filename().native()));
}

Result<IndexLoader::Built> IndexLoader::build(const Work& work) const {
  const trace::Span span = trace::Span::within(work, "read catalogue");
  Result<cache::EntryWriter> writer = cache_.begin(key(), work);
  LocalContents contents = TRY(span.noting(LocalContents::read(files_, source_, work)));
  Schema& schema = contents.schema;
  contents.documents.parser.derived_fields = DerivedFields(schema);
  const auto index = TRY(MemoryIndex::build(std::move(contents.documents), schema, work));
  for (Field& field : schema.fields()) {
    field.is_array = field.declared_array || index->holds_lists[field.position];
  }
  const auto publish = [&]() -> Result<void> {
    if (!writer) return std::unexpected(writer.error());
    TRY(check_unchanged());
    const json::object& mappings = *object_at(contents.index_body, "mappings");
    TRY(write_index(*index, schema, mappings, contents.config, *writer, work));
    return std::move(*writer).publish();
  };
  Result<void> stored = publish();
  return Built{.local = {.schema = std::move(schema), .caveats = index->caveats, .index = index},
               .stored = std::move(stored)};
}

Result<std::shared_ptr<const InvertedIndex>> IndexLoader::rebuild(const Work& work) const {
  const Built built = TRY(build(work));
  // An index of other documents must not be mixed with what was read from the entry.
  TRY(check_unchanged());
  return built.local.index;
}

Result<LocalIndex> IndexLoader::load(const Work& work) const {
  if (auto entry = cache_.find(key())) {
    auto stored = read_index(std::move(entry), std::bind_front(&IndexLoader::rebuild, *this));
    if (stored) return stored;
  }
  return TRY(build(work)).local;
}

Result<void> IndexLoader::store(const Work& work) const {
  if (const auto entry = cache_.find(key()); entry && check_whole_index(*entry, work)) return {};
  return TRY(build(work)).stored;
}

}  // namespace labport::catalogue
