#include "catalogue/embedded/index_builder.h"

#include <algorithm>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <ranges>
#include <set>

#include "base/json.h"
#include "base/key_hash.h"
#include "base/parallel.h"
#include "base/text.h"
#include "catalogue/reasons.h"
#include "catalogue/unicode_text.h"
#include "catalogue/values.h"

namespace labport::catalogue {
namespace {

constexpr std::size_t kMostUnmapped = 10;

template <class Value>
using ByKey = boost::unordered_flat_map<std::string, Value, KeyHash, std::equal_to<>>;

// What indexing needs to know of a field, looked up once.
struct FieldPlan {
  ByKey<const Field*> members;
  std::vector<const Field*> indexed_in;  // The field itself, and the targets of its copy_to.
  json::value null_value;
  std::size_t longest = std::numeric_limits<std::size_t>::max();
};

// A plan for each field, by position, and a last one for the document itself.
std::vector<FieldPlan> plan_fields(const Schema& schema) {
  std::vector<FieldPlan> plans(schema.fields().size() + 1);
  for (const Field& field : schema.fields()) {
    if (member(field.options, "enabled") == false) continue;
    (field.parent != nullptr ? plans[field.parent->position] : plans.back())
        .members.emplace(field.key(), &field);
    FieldPlan& plan = plans[field.position];
    if (check_searchable(field)) plan.indexed_in.push_back(&field);
    for (const json::value& name : as_list(member(field.options, "copy_to"))) {
      const Field* target = schema.find(scalar_text(name));
      if (target != nullptr && !target->is_container() && check_searchable(*target) &&
          (target->level == nullptr || std::ranges::contains(field.levels(), target->level))) {
        plan.indexed_in.push_back(target);
      }
    }
    plan.null_value = member(field.options, "null_value");
    if (const auto most = parse_integer(scalar_text(member(field.options, "ignore_above")))) {
      plan.longest = static_cast<std::size_t>(*most);
    }
  }
  return plans;
}

// One field's values in one batch of documents. Codes and entries count from the batch's start.
struct BatchPostings {
  ByKey<std::uint32_t> codes;
  std::vector<std::pair<std::uint32_t, EntryId>> values;
  std::vector<EntryId> wordless;
  std::vector<EntryId> parents;  // These two are as in NestedEntries.
  std::vector<EntryId> documents;
  bool had_list = false;
  bool had_copies = false;
  std::string_view coercion;  // How some value was changed to fit the type.

  void add(std::string_view key, EntryId entry) {
    auto code = codes.find(key);
    if (code == codes.end()) code = codes.emplace(key, codes.size()).first;
    values.emplace_back(code->second, entry);
  }
};

// Describes how a value was changed to fit its type, as a search engine silently does too.
std::string_view coercion_of(const Field& field, const json::value& value, std::int64_t rank) {
  constexpr std::int64_t kYear = std::chrono::milliseconds(std::chrono::years(1)).count();
  if (value.is_int64() && field.kind != FieldKind::date) return "";
  if (field.kind == FieldKind::boolean && value == "") return "\"\" counts as false";
  const bool odd_integer = field.kind == FieldKind::integer;
  if (!odd_integer && (field.kind != FieldKind::date || rank <= 0 || rank > kYear)) return "";
  const std::optional<double> number = parse_finite(scalar_text(value));
  if (odd_integer) return number != static_cast<double>(rank) ? "fractions are cut off" : "";
  return number ? "numbers count from 1970, so 20200615 is no day of 2020" : "";
}

class DocumentBatch {
 public:
  explicit DocumentBatch(const std::vector<FieldPlan>& plans) : plans_(&plans) {}

  Result<void> add_document(const json::object& document) {
    ++documents_;
    return add_members(plans_->back(), document);
  }

  [[nodiscard]] BatchPostings* part(const Field& field) const {
    return field.position < parts_.size() ? parts_[field.position].get() : nullptr;
  }

  [[nodiscard]] EntryId size_of(const Field* level) const {
    if (level == nullptr) return documents_;
    return part(*level) == nullptr ? 0 : static_cast<EntryId>(part(*level)->parents.size());
  }

  std::set<std::string> unmapped;  // Some of the keys that the mapping lacks.

 private:
  BatchPostings& part_for(const Field& field) {
    if (parts_.empty()) parts_.resize(plans_->size());
    if (!parts_[field.position]) parts_[field.position] = std::make_unique<BatchPostings>();
    return *parts_[field.position];
  }

  Result<void> add_members(const FieldPlan& plan, const json::object& object) {
    for (const auto& [key, value] : object) {
      const auto known = plan.members.find(std::string_view(key));
      if (known != plan.members.end()) {
        TRY(add_value(*known->second, value));
      } else if (unmapped.size() < kMostUnmapped && !value.is_null()) {
        unmapped.emplace(key);
      }
    }
    return {};
  }

  Result<void> add_value(const Field& field, const json::value& value) {
    const FieldPlan& plan = (*plans_)[field.position];
    if (value.is_array()) {
      part_for(field).had_list = true;
      for (const json::value& item : value.get_array()) TRY(add_value(field, item));
      return {};
    }
    if (value.is_null()) {
      for (const Field* target : plan.indexed_in) {
        const json::value& instead = (*plans_)[target->position].null_value;
        if (!instead.is_null()) TRY(add_scalar(*target, instead));
      }
      return {};
    }
    if (field.is_container() != value.is_object() && field.kind != FieldKind::other) {
      return fail(kBadCatalogue, "{} is of type {}, but holds {}.", field.name, field.type,
                  quote(scalar_text(value)));
    }
    if (field.kind == FieldKind::nested) {
      BatchPostings& level = part_for(field);
      level.parents.push_back(size_of(field.level) - 1);
      level.documents.push_back(documents_ - 1);
    }
    if (field.is_container()) return add_members(plan, value.get_object());
    for (const Field* target : plan.indexed_in) {
      TRY(add_scalar(*target, value));
      if (target != &field) part_for(*target).had_copies = true;
    }
    return {};
  }

  Result<void> add_scalar(const Field& field, const json::value& value) {
    BatchPostings& part = part_for(field);
    const EntryId entry = size_of(field.level) - 1;
    if (!field.is_textual()) {
      const std::optional<std::int64_t> rank = TRY(stored_rank(field, value));
      if (rank) part.add(key_of_rank(*rank), entry);
      if (rank && part.coercion.empty()) part.coercion = coercion_of(field, value, *rank);
      return {};
    }
    const std::string spelled = value.is_string() ? "" : to_text(value);
    const std::string_view text =
        value.is_string() ? std::string_view(value.get_string()) : spelled;
    const std::size_t longest = (*plans_)[field.position].longest;
    if (field.kind == FieldKind::text) {
      const std::vector<std::string> words = analyzed_words(text);
      for (const std::string& word : words) part.add(word, entry);
      if (words.empty()) part.wordless.push_back(entry);
    } else if (text.size() <= longest || character_count(text) <= longest) {
      part.add(text, entry);
    }
    return {};
  }

  const std::vector<FieldPlan>* plans_;
  std::vector<std::unique_ptr<BatchPostings>> parts_;
  EntryId documents_ = 0;
};

// Each batch's part of a field, with the number that its first entry has in the whole.
std::vector<std::pair<BatchPostings*, EntryId>> parts_of(const std::vector<DocumentBatch>& batches,
                                                         const Field& field, const Field* level) {
  std::vector<std::pair<BatchPostings*, EntryId>> parts;
  EntryId first = 0;
  for (const DocumentBatch& batch : batches) {
    if (BatchPostings* part = batch.part(field)) parts.emplace_back(part, first);
    first += batch.size_of(level);
  }
  return parts;
}

FieldArrays join_level(const std::vector<DocumentBatch>& batches, const Field& field) {
  FieldArrays whole;
  for (const auto& [part, first] : parts_of(batches, field, field.level)) {
    for (const EntryId parent : part->parents) whole.parents.push_back(first + parent);
  }
  if (field.level == nullptr) return whole;
  for (const auto& [part, first] : parts_of(batches, field, nullptr)) {
    for (const EntryId one : part->documents) whole.documents.push_back(first + one);
  }
  return whole;
}

FieldArrays join_postings(const std::vector<DocumentBatch>& batches, const Field& field) {
  const auto parts = parts_of(batches, field, field.level);
  boost::unordered_flat_map<std::string_view, std::uint32_t> places;
  for (const BatchPostings* part : parts | std::views::keys) {
    for (const std::string& key : part->codes | std::views::keys) places.emplace(key, 0);
  }
  auto keys = places | std::views::keys | std::ranges::to<std::vector>();
  std::ranges::sort(keys);
  FieldArrays whole{.key_starts = {0}};
  for (std::uint32_t place = 0; const std::string_view key : keys) {
    places[key] = place++;
    whole.key_bytes.insert(whole.key_bytes.end(), key.begin(), key.end());
    whole.key_starts.push_back(whole.key_bytes.size());
  }

  whole.starts.resize(keys.size() + 1);
  for (BatchPostings* part : parts | std::views::keys) {
    std::vector<std::uint32_t> place_of_code(part->codes.size());
    for (const auto& [key, code] : part->codes) place_of_code[code] = places[key];
    for (auto& [code, entry] : part->values) ++whole.starts[(code = place_of_code[code]) + 1];
  }
  std::partial_sum(whole.starts.begin(), whole.starts.end(), whole.starts.begin());
  whole.entries.resize(whole.starts.back());
  std::vector<std::uint64_t> next = whole.starts;
  for (const auto& [part, first] : parts) {
    for (const auto& [place, entry] : std::exchange(part->values, {})) {
      whole.entries[next[place]++] = first + entry;
    }
    for (const EntryId entry : part->wordless) whole.wordless.push_back(first + entry);
  }
  return whole;
}

Caveats mapping_mismatches(const std::vector<DocumentBatch>& batches, const Schema& schema) {
  Caveats caveats;
  std::set<std::string> unmapped;
  for (const DocumentBatch& batch : batches) {
    unmapped.insert_range(batch.unmapped);
    for (const Field& field : schema.fields()) {
      const BatchPostings* part = batch.part(field);
      if (part == nullptr || part->coercion.empty()) continue;
      caveats.add(
          {.kind = "values_changed_by_mapping",
           .text = fmt::format("{} is mapped as {}, where {}. Some of its values are affected.",
                               field.name, field.type, part->coercion),
           .columns = {field.name}});
    }
  }
  for (const Field& field : schema.fields()) {
    if (member(field.options, "enabled") == false) unmapped.erase(std::string(field.key()));
  }
  if (!unmapped.empty()) {
    caveats.warn(fmt::format(
        "The documents have keys that the mapping lacks, and that are no fields: {}.",
        join(unmapped | std::views::take(kMostUnmapped) | std::ranges::to<std::vector>(), ", ")));
  }
  return caveats;
}

}  // namespace

Result<std::shared_ptr<const MemoryIndex>> MemoryIndex::build(DocumentFile documents,
                                                              const Schema& schema,
                                                              const Work& work) {
  const std::vector<FieldPlan> plans = plan_fields(schema);
  std::vector<DocumentBatch> batches;
  while (batches.size() < documents.batch_count()) batches.emplace_back(plans);
  std::atomic<std::uint64_t> done = 0;
  TRY(parallel_for(batches.size(), worker_threads(), [&](std::size_t i) -> Result<void> {
    TRY(work.check());
    work.report({.stage = "indexing documents", .done = done++, .total = batches.size()});
    return documents.visit_batch(i, std::bind_front(&DocumentBatch::add_document, &batches[i]));
  }));

  const std::size_t fields = schema.fields().size();
  std::vector<FieldArrays> arrays(fields);
  TRY(parallel_for(fields, worker_threads(), [&](std::size_t i) -> Result<void> {
    const Field& field = schema.fields()[i];
    if (field.kind == FieldKind::nested) arrays[i] = join_level(batches, field);
    if (!field.is_container()) arrays[i] = join_postings(batches, field);
    return work.check();
  }));
  auto index = std::make_shared<MemoryIndex>(std::move(documents), std::move(arrays));
  for (const Field& field : schema.fields()) {
    index->holds_lists.push_back(std::ranges::any_of(
        parts_of(batches, field, nullptr),
        [](const auto& one) { return one.first->had_list || one.first->had_copies; }));
  }
  index->caveats = index->documents().caveats;
  index->caveats.append(mapping_mismatches(batches, schema));
  return index;
}

MemoryIndex::MemoryIndex(DocumentFile documents, std::vector<FieldArrays> fields)
    : documents_(std::move(documents)), fields_(std::move(fields)) {
  std::vector<NestedEntries> levels;
  levels.reserve(fields_.size());
  for (const FieldArrays& arrays : fields_) levels.emplace_back(arrays.parents, arrays.documents);
  set_levels(std::move(levels));
}

Result<Postings> MemoryIndex::postings(const Field& field, const Work& /*work*/) const {
  const FieldArrays& arrays = arrays_of(field);
  return Postings{.key_bytes = arrays.key_bytes,
                  .key_starts = arrays.key_starts,
                  .starts = arrays.starts,
                  .entries = arrays.entries,
                  .wordless = arrays.wordless};
}

}  // namespace labport::catalogue
