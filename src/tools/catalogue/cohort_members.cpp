#include "tools/catalogue/cohort_members.h"

#include <algorithm>
#include <array>

#include "base/crypto.h"
#include "workspace/recipe/fingerprint.h"

namespace labport::tools {
namespace {

catalogue::Selection identifying_fields(const catalogue::Schema& schema) {
  std::vector<const catalogue::Field*> leaves;
  for (const catalogue::Field& field : schema.fields()) {
    if (!field.is_container()) leaves.push_back(&field);
  }
  const auto is_nested = [](const catalogue::Field* field) { return field->level != nullptr; };
  if (!std::ranges::all_of(leaves, is_nested)) std::erase_if(leaves, is_nested);
  return catalogue::select(leaves);
}

}  // namespace

bool depends_on_time(const catalogue::Filter& filter) {
  return std::ranges::any_of(filter.leaves(), [](const catalogue::Filter* leaf) {
    return leaf->field->kind == catalogue::FieldKind::date &&
           std::ranges::any_of(leaf->operands, [](const catalogue::Operand& operand) {
             return operand.text.starts_with("now");
           });
  });
}

std::string matches_revision(const catalogue::Index& index, const catalogue::Filter& filter) {
  if (index.indexed_documents() == nullptr || depends_on_time(filter)) return "";
  return sha256(to_text(to_json(index.inputs())));
}

Result<std::string> digest_matches(const catalogue::Index& index, const catalogue::Filter& filter,
                                   const Work& work) {
  const catalogue::Search search{.filter = filter, .selection = identifying_fields(index.schema())};
  const std::array<std::string, 1> columns{"document"};
  workspace::Fingerprinter fingerprinter(columns, workspace::Fingerprinter::Doubles::exact);
  const auto add = [&](const json::object& document) -> Result<void> {
    fingerprinter.add_nested(0, catalogue::as_hit(document, search.selection));
    fingerprinter.end_row();
    return {};
  };
  TRY(index.scan(search, add, work.silent()));
  return fingerprinter.finish().digest;
}

Result<std::string> MemberDigests::get(const std::string& key, const catalogue::Index& index,
                                       const catalogue::Filter& filter, const Work& work) {
  constexpr std::size_t kMostKept = 10'000;
  const std::string revision = matches_revision(index, filter);
  if (revision.empty()) return digest_matches(index, filter, work);
  const std::string whole_key = sha256(revision + key);
  std::unique_lock lock(mutex_);
  if (const auto found = digests_.find(whole_key); found != digests_.end()) return found->second;
  lock.unlock();
  std::string digest = TRY(digest_matches(index, filter, work));
  lock.lock();
  if (digests_.size() >= kMostKept) digests_.clear();
  return digests_[whole_key] = std::move(digest);
}

}  // namespace labport::tools
