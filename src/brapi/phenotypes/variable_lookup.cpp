#include "brapi/phenotypes/variable_lookup.h"

#include <ranges>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {

Result<VariableLookup::Records> VariableLookup::list(const json::object& filters) const {
  Records records;
  const auto take = [&](const json::object& row) -> Result<void> {
    const std::string id = text_at(row, "observationVariableDbId");
    if (!id.empty())
      records.try_emplace(id, id, text_at(row, "observationVariableName"), Scale::of(row));
    return {};
  };
  // The list's caveats do not matter: a variable that it lacks is reported by itself.
  TRY(find_rows(connection_, query_for("variables", filters), take, work_));
  return records;
}

void VariableLookup::store(Result<Records> listed) {
  if (listed) {
    known_.merge(*listed);
  } else {
    failure_ = listed.error().message;
  }
}

void VariableLookup::store_prefetched() {
  while (prefetched_.size() > 0) store(prefetched_.take());
}

void VariableLookup::prefetch(const std::string& study) {
  studies_read_.insert(study);
  prefetched_.start([this, study] { return list({{"studyDbIds", study}}); });
}

const VariableLookup::Records& VariableLookup::all() {
  store_prefetched();
  if (!std::exchange(all_read_, true)) store(list({}));
  return known_;
}

const VariableRecord& VariableLookup::of(const std::string& id, const std::string& study) {
  store_prefetched();
  if (!known_.contains(id) && !all_read_ && studies_read_.insert(study).second)
    store(list({{"studyDbIds", study}}));
  if (known_.contains(id) || all().contains(id)) return known_.at(id);
  return undescribed_.try_emplace(id, id).first->second;
}

void VariableLookup::report(Caveats& caveats) const {
  constexpr std::size_t kMaxBytes = 200;
  if (undescribed_.empty()) return;
  const auto ids = undescribed_ | std::views::keys | std::ranges::to<std::vector>();
  caveats.warn(fmt::format(
      "The scales of {} variables are unknown ({}), so codes and values off a scale may have been "
      "taken for numbers. {}",
      ids.size(), shorten(join(ids, ", "), kMaxBytes),
      failure_.empty() ? "The server does not list them." : failure_));
}

std::string short_variable_name(const std::string& name) {
  const std::string bare = without_ontology_term(name);
  return !bare.empty() && name.find(':', bare.size()) != std::string::npos ? bare : name;
}

}  // namespace labport::brapi
