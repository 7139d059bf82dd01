#include "catalogue/embedded/cached_index.h"

#include <boost/describe/enum_from_string.hpp>
#include <chrono>
#include <mutex>
#include <ranges>

#include "base/json.h"
#include "catalogue/mapping.h"

namespace labport::catalogue {
namespace {

constexpr std::string_view kHeadArray = "head";
constexpr std::string_view kTextsArray = "documents";
constexpr std::string_view kTextStartsArray = "document_starts";  // Last comes the end.

std::string array_name(const Field& field, std::string_view part) {
  return fmt::format("{}.{}", field.position, part);
}

struct EntryHead {
  json::object mappings;
  json::object config;
  std::vector<std::size_t> array_fields;  // The positions of those whose `is_array` is true.
  bool keeps_dots = false;
  std::vector<Caveat> caveats;
};

Caveat caveat_from(const json::object& stored) {
  const auto text = [&](std::string_view key) { return scalar_text(member(stored, key)); };
  Caveat caveat{.kind = text("kind"), .subject = text("subject"), .text = text("text")};
  boost::describe::enum_from_string(text("severity").c_str(), caveat.severity);
  for (const json::value& name : array_at(stored, "columns")) {
    caveat.columns.push_back(scalar_text(name));
  }
  return caveat;
}

Result<json::object> read_entry_head(const cache::Entry& entry) {
  // A mapping has two levels for each of a document's.
  constexpr std::size_t kDepth = 4 * kDefaultJsonDepth;
  json::value head = TRY(parse_json(TRY(entry.read_text(kHeadArray)), kDepth));
  if (!head.is_object()) return entry.reject();
  return std::move(head.get_object());
}

Result<Schema> schema_in(const json::object& head, const cache::Entry& entry) {
  const json::object* mappings = object_at(head, "mappings");
  const json::object* config = object_at(head, "config");
  if (mappings == nullptr || config == nullptr) return entry.reject();
  Schema schema = TRY(schema_from(*mappings, *config));
  for (Field& field : schema.fields()) field.is_array = false;
  for (const json::value& stored : array_at(head, "array_fields")) {
    const auto position = stored.try_to_number<std::size_t>();
    if (!position || *position >= schema.fields().size()) return entry.reject();
    schema.fields()[*position].is_array = true;
  }
  return schema;
}

Result<std::vector<NestedEntries>> read_levels(const cache::Entry& entry, const Schema& schema) {
  std::vector<NestedEntries> levels(schema.fields().size());
  for (const Field& field : schema.fields()) {
    if (field.kind != FieldKind::nested) continue;
    NestedEntries& level = levels[field.position];
    level.parents = TRY(entry.read<EntryId>(array_name(field, "parents")));
    level.documents = TRY(entry.read<EntryId>(array_name(field, "documents")));
  }
  return levels;
}

Result<Postings> read_postings(const cache::Entry& entry, const Field& field) {
  Postings postings;
  postings.key_bytes = TRY(entry.read<char>(array_name(field, "key_bytes")));
  postings.key_starts = TRY(entry.read<std::uint64_t>(array_name(field, "key_starts")));
  postings.starts = TRY(entry.read<std::uint64_t>(array_name(field, "starts")));
  postings.entries = TRY(entry.read<EntryId>(array_name(field, "entries")));
  postings.wordless = TRY(entry.read<EntryId>(array_name(field, "wordless")));
  return postings;
}

void write_field(const Field& field, const FieldArrays& arrays, cache::EntryWriter& writer) {
  if (field.kind == FieldKind::nested) {
    writer.add(array_name(field, "parents"), arrays.parents);
    writer.add(array_name(field, "documents"), arrays.documents);
  }
  if (field.is_container()) return;
  writer.add(array_name(field, "key_bytes"), arrays.key_bytes);
  writer.add(array_name(field, "key_starts"), arrays.key_starts);
  writer.add(array_name(field, "starts"), arrays.starts);
  writer.add(array_name(field, "entries"), arrays.entries);
  writer.add(array_name(field, "wordless"), arrays.wordless);
}

Result<void> write_texts(const DocumentFile& documents, cache::EntryWriter& writer,
                         const Work& work) {
  constexpr std::size_t kBetweenReports = 4096;
  std::vector<std::uint64_t> starts{0};
  writer.begin_array(kTextsArray);
  for (std::size_t i = 0; i < documents.size() && writer.status(); ++i) {
    TRY(work.check());
    if (i % kBetweenReports == 0) {
      work.report({.stage = "writing the cache", .done = i, .total = documents.size()});
    }
    writer.append(documents.text_of(i));
    starts.push_back(starts.back() + documents.text_of(i).size());
  }
  writer.add(kTextStartsArray, starts);
  return {};
}

struct StoredTexts {
  cache::Array<char> bytes;
  cache::Array<std::uint64_t> starts;

  [[nodiscard]] static Result<StoredTexts> in(const cache::Entry& entry) {
    const auto bytes = TRY(entry.array<char>(kTextsArray));
    return StoredTexts{.bytes = bytes, .starts = TRY(entry.array<std::uint64_t>(kTextStartsArray))};
  }

  [[nodiscard]] Result<std::string_view> at(std::size_t position) const {
    const auto edges = TRY(starts.read(position, 2));
    return std::string_view(TRY(bytes.read(edges[0], edges[1] - edges[0])));
  }
};

class CachedIndex final : public InvertedIndex {
 public:
  CachedIndex(std::shared_ptr<const cache::Entry> entry, std::vector<NestedEntries> levels,
              StoredTexts texts, DocumentParser parser, IndexRebuilder rebuild)
      : entry_(std::move(entry)),
        texts_(texts),
        parser_(std::move(parser)),
        rebuild_(std::move(rebuild)) {
    set_levels(std::move(levels));
  }

  std::size_t document_count() const override { return texts_.starts.size() - 1; }

  Result<json::object> document(EntryId position, const Work& work) const override {
    if (!entry_->is_damaged()) {
      if (const auto text = texts_.at(position)) return parser_.parse(*text);
    }
    return TRY(rebuilt(work))->document(position, work);
  }

  Result<Postings> postings(const Field& field, const Work& work) const override {
    if (!entry_->is_damaged()) {
      if (auto postings = read_postings(*entry_, field)) return postings;
    }
    return TRY(rebuilt(work))->postings(field, work);
  }

 private:
  Result<const InvertedIndex*> rebuilt(const Work& work) const {
    std::unique_lock lock(mutex_, std::defer_lock);
    while (!lock.try_lock_for(std::chrono::milliseconds(50))) TRY(work.check());
    if (!rebuilt_) rebuilt_ = TRY(rebuild_(work));
    return rebuilt_.get();
  }

  std::shared_ptr<const cache::Entry> entry_;
  StoredTexts texts_;
  DocumentParser parser_;
  IndexRebuilder rebuild_;
  mutable std::timed_mutex mutex_;  // Guards rebuilt_. Callers wait for one rebuild.
  mutable std::shared_ptr<const InvertedIndex> rebuilt_;
};

}  // namespace

Result<void> write_index(const MemoryIndex& index, const Schema& schema,
                         const json::object& mappings, const json::object& config,
                         cache::EntryWriter& writer, const Work& work) {
  EntryHead head{.mappings = mappings,
                 .config = config,
                 .keeps_dots = index.documents().parser.keeps_dots,
                 .caveats = index.caveats.all()};
  for (const Field& field : schema.fields()) {
    TRY(work.check());
    if (field.is_array == true) head.array_fields.push_back(field.position);
    write_field(field, index.arrays_of(field), writer);
  }
  writer.add(kHeadArray, to_text(to_json(head)));
  return write_texts(index.documents(), writer, work);
}

Result<LocalIndex> read_index(std::shared_ptr<const cache::Entry> entry, IndexRebuilder rebuild) {
  const json::object head = TRY(read_entry_head(*entry));
  LocalIndex local{.schema = TRY(schema_in(head, *entry))};
  for (const json::value& caveat : array_at(head, "caveats")) {
    if (!caveat.is_object()) return entry->reject();
    local.caveats.add(caveat_from(caveat.get_object()));
  }
  std::vector<NestedEntries> levels = TRY(read_levels(*entry, local.schema));
  const StoredTexts texts = TRY(StoredTexts::in(*entry));
  DocumentParser parser{.keeps_dots = member(head, "keeps_dots") == true,
                        .derived_fields = DerivedFields(local.schema)};
  local.index = std::make_shared<CachedIndex>(std::move(entry), std::move(levels), texts,
                                              std::move(parser), std::move(rebuild));
  return local;
}

Result<void> check_whole_index(const cache::Entry& entry, const Work& work) {
  const Schema schema = TRY(schema_in(TRY(read_entry_head(entry)), entry));
  TRY(read_levels(entry, schema));
  for (const Field& field : schema.fields()) {
    TRY(work.check());
    if (!field.is_container()) TRY(read_postings(entry, field));
  }
  const StoredTexts texts = TRY(StoredTexts::in(entry));
  TRY(texts.starts.read_all());
  TRY(texts.bytes.read_all());
  return {};
}

}  // namespace labport::catalogue
