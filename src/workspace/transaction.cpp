#include "workspace/transaction.h"

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/session_owner.h"
#include "base/text.h"
#include "project/reasons.h"
#include "workspace/reasons.h"
#include "workspace/sql/gate.h"

namespace labport::workspace {

namespace {

bool reads_catalogue(const Lineage& lineage, const std::string& id) {
  return std::ranges::any_of(lineage.steps(), [&](const LineageStep* step) {
    return to_lower(string_at(step->arguments, "catalogueId").value_or("")) == to_lower(id);
  });
}

}  // namespace

DataframePtr Transaction::find_dataframe(std::string_view name) {
  // A new dataframe may have taken the name of a source that the call has read.
  for (const DataframePtr& dataframe : made_ | std::views::reverse) {
    if (to_lower(dataframe->name) == to_lower(name)) return dataframe;
  }
  return store().find(context_.caller.owner, name);
}

std::optional<StoredDataframes> Transaction::saved() const {
  std::optional<std::string> owner = project::owner_of(context_.caller);
  if (config().project == nullptr || !owner) return std::nullopt;
  return StoredDataframes(*config().project, *std::move(owner),
                          StoredDataframes::Lifetime::until_dropped);
}

std::optional<StoredDataframes> Transaction::storage() const {
  if (config().storage == nullptr || is_session_owner(context_.caller)) return std::nullopt;
  return StoredDataframes(*config().storage, context_.caller.owner,
                          StoredDataframes::Lifetime::until_expiry);
}

Result<DataframePtr> Transaction::open_stored(const std::optional<StoredDataframes>& place,
                                              std::string_view name) {
  if (!place) return nullptr;
  for (const DataframePtr& dataframe : opened_) {
    if (to_lower(dataframe->name) == to_lower(name)) return dataframe;
  }
  DataframePtr found =
      TRY(place->open(name, store(), TRY(folder()), context_.caller, context_.work));
  if (found) opened_.push_back(found);
  return found;
}

bool Transaction::has(std::string_view name) {
  if (const DataframePtr found = find_dataframe(name); found && !found->is_lost()) return true;
  const std::optional<StoredDataframes> kept = storage();
  return kept && kept->contains(name).value_or(false);
}

Result<DataframePtr> Transaction::find_saved_or_source(const std::string& name) {
  const bool is_source = source_tables_.has && source_tables_.has(name);
  Result<DataframePtr> found = is_source ? nullptr : open_stored(saved(), name);
  if (!source_tables_.load) return found;
  if (found) return *found ? found : source_tables_.load(name);
  // A project that cannot be opened must not take a catalogue with it.
  if (!found.error().is(project::kProjectDamaged) && !found.error().is(project::kProjectTooNew)) {
    return found;
  }
  Result<DataframePtr> source = source_tables_.load(name);
  return source && !*source ? found : source;
}

bool Transaction::has_saved_cohort(const std::string& name) const {
  const std::optional<std::string> owner = project::owner_of(context_.caller);
  if (config().project == nullptr || !owner) return false;
  const project::Key key{.owner = *owner, .kind = project::Kind::cohort, .name = name};
  return config().project->contains(key).value_or(false);
}

std::string Transaction::known_names(const std::string& missing) {
  if (has_saved_cohort(missing)) {
    return " That is a saved cohort, whose rows come from its catalogue, where that is given.";
  }
  constexpr std::size_t kMostNamesShown = 20;
  const auto sentence = [](std::string_view start, std::vector<std::string> names,
                           std::string_view more) {
    if (names.empty()) return std::string();
    const bool has_more = names.size() > kMostNamesShown;
    if (has_more) names.resize(kMostNamesShown);
    return fmt::format(" {}: {}{}.", start, join(names, ", "), has_more ? more : "");
  };
  std::vector<std::string> own;
  for (const DataframePtr& dataframe : list().value_or(std::vector<DataframePtr>())) {
    own.push_back(dataframe->name);
  }
  std::ranges::reverse(own);
  std::vector<std::string> saved_names;
  if (const std::optional<StoredDataframes> place = saved()) {
    std::ignore = place->list([&](const Result<DataframePtr>& dataframe) {
      if (dataframe) saved_names.push_back((*dataframe)->name);
      return saved_names.size() <= kMostNamesShown;
    });
  }
  return sentence("There are", std::move(own), " and older ones") +
         sentence("These are saved", std::move(saved_names), " and more");
}

Result<DataframePtr> Transaction::find(const std::string& name, const Reason& if_missing) {
  DataframePtr own = find_dataframe(name);
  if (own && !own->is_lost()) return own;
  if (DataframePtr kept = TRY(open_stored(storage(), name))) return kept;
  if (own) {
    return fail(kDataframeLost, "Something deleted the temporary file of the dataframe {}.",
                quote(own->name));
  }
  if (DataframePtr other = TRY(find_saved_or_source(name))) return other;
  return fail(if_missing, "There is no dataframe {}.{}", quote(name), known_names(name));
}

Result<DataframePtr> Transaction::find_saved(const std::string& name) {
  if (DataframePtr found = TRY(open_stored(saved(), name))) return found;
  return fail(kDataframeNotFound, "There is no saved dataframe {}.{}", quote(name),
              known_names(name));
}

bool Transaction::hides_saved(const Dataframe& dataframe) const {
  const std::optional<std::string> owner = project::owner_of(context_.caller);
  if (config().project == nullptr || !owner || dataframe.is_saved()) return false;
  const project::Key key{.owner = *owner, .kind = project::Kind::dataframe, .name = dataframe.name};
  if (!config().project->contains(key).value_or(false)) return false;
  const auto record = config().project->find(key).value_or(std::nullopt);
  if (dataframe.cached_source || !record || !record->file) return true;
  // A tenant keeps a dataframe that one of its users has saved.
  const bool is_the_saved_one =
      std::chrono::floor<project::Time::duration>(dataframe.created_at) <= record->saved_at &&
      record->count == dataframe.row_count && record->file->size_bytes == dataframe.size_bytes;
  return !is_the_saved_one;
}

bool Transaction::hides_cohort(const Dataframe& dataframe) const {
  if (!source_tables_.has) return false;
  // A copy of a source is the cohort itself, unless a catalogue has that name.
  if (dataframe.cached_source && !source_tables_.has(dataframe.name)) return false;
  return has_saved_cohort(dataframe.name);
}

bool Transaction::hides_source(const Dataframe& dataframe) const {
  return !dataframe.cached_source && source_tables_.has && source_tables_.has(dataframe.name);
}

bool Transaction::may_stand_for_source(const Dataframe& dataframe) const {
  return dataframe.is_saved() && source_tables_.knows_all && !source_tables_.knows_all();
}

DataframePtr Transaction::find_source_cache(std::string_view name,
                                            const std::shared_ptr<const void>& source) {
  DataframePtr copy = store().find_source_cache(context_.caller.owner, name);
  if (copy && copy->cached_source->lock() == source && !copy->is_lost()) return copy;
  return nullptr;
}

Result<std::vector<DataframePtr>> Transaction::list() {
  if (context_.caller.shared) {
    return fail(kMayNotList, "Others share this workspace, so its dataframes are not listed.");
  }
  std::vector<DataframePtr> all = store().list(context_.caller.owner);
  if (const std::optional<StoredDataframes> kept = storage()) {
    TRY(kept->list([&](const Result<DataframePtr>& dataframe) {
      if (!dataframe) return true;
      const DataframePtr own = store().find(context_.caller.owner, (*dataframe)->name);
      if (!own || own->is_lost()) all.push_back(*dataframe);
      return true;
    }));
    std::ranges::stable_sort(all, {}, &Dataframe::created_at);
  }
  return all;
}

Result<void> Transaction::rename(const std::string& from, std::string to) {
  TRY(store().rename(context_.caller.owner, *TRY(find(from, kDataframeNotFound)), std::move(to)));
  // Only the shell renames, and what it adds ends with its command.
  if (const std::optional<StoredDataframes> kept = storage()) TRY(kept->remove(from));
  return {};
}

Result<bool> Transaction::drop(std::string_view name) {
  const std::optional<StoredDataframes> kept = storage();
  const bool was_kept = kept && TRY(kept->remove(name));
  if (was_kept) store().drop_stored_copy(context_.caller.owner, name);
  return store().drop(context_.caller.owner, name) || was_kept;
}

Result<bool> Transaction::drop_saved(std::string_view name) {
  const std::optional<StoredDataframes> place = saved();
  if (!place || !TRY(place->remove(name))) return false;
  store().drop_stored_copy(context_.caller.owner, name);
  return true;
}

Result<Time> Transaction::save(const Dataframe& dataframe, const StoredDataframes::Naming& naming) {
  const Caller& caller = context_.caller;
  const std::string owner = TRY(project::saving_owner(config().project, caller));
  const std::string& name = naming.name;
  TRY(check_table_name(name));
  const bool keeps_name = to_lower(name) == to_lower(dataframe.name);
  // Arranger may not have answered, and a copy would then stand in for the live catalogue.
  if (source_tables_.has &&
      (source_tables_.has(name) || reads_catalogue(*dataframe.lineage, name))) {
    return fail(kNameTaken, "{} is a catalogue, so the saved table needs a `name` of its own.",
                quote(name));
  }
  if (!keeps_name && has(name)) {
    return fail(kNameTaken, "Another dataframe is called {}, and would hide the saved table.",
                quote(name));
  }
  if (has_saved_cohort(name)) {
    return fail(kNameTaken, "{} is a saved cohort, so the saved table needs a `name` of its own.",
                quote(name));
  }
  const Time saved_at =
      TRY(StoredDataframes(*config().project, owner, StoredDataframes::Lifetime::until_dropped)
              .put(dataframe, naming, root(), context_.work));
  // The rest of a tenant cannot see what one user saves, so they keep their dataframe.
  const bool is_tenants =
      !caller.user.empty() && caller.owner != caller.user && !is_session_owner(caller);
  if (keeps_name && !is_tenants) std::ignore = drop(name);
  return saved_at;
}

Handle Transaction::handle_of(const Dataframe& dataframe) const {
  Handle handle = workspace::handle_of(dataframe, context_.result_budget);
  if (context_.caller.shared && !dataframe.name.ends_with(dataframe.id)) {
    auto& warnings = handle.caveats.fields.warnings;
    (warnings ? *warnings : warnings.emplace()).emplace_back(kGuessableNameWarning);
  }
  return handle;
}

Result<std::shared_ptr<OwnerFolder>> Transaction::folder() {
  if (!folder_) folder_ = TRY(workspace_.folder(context_.caller.owner));
  return folder_;
}

Result<WorkerPool::Lease> Transaction::lease_worker(std::chrono::milliseconds timeout) {
  return workers().lease(TRY(folder()), context_.work, timeout);
}

std::int64_t Transaction::room() {
  std::int64_t room = store().room(context_.caller.account());
  for (const DataframePtr& dataframe : made_) room -= disk_charge(*dataframe);
  return std::max<std::int64_t>(0, room);
}

ScratchCharge Transaction::scratch_charge() {
  return ScratchCharge(room(), store().scratch_bytes(context_.caller.account()));
}

Result<void> Transaction::commit() {
  const std::vector<DataframePtr> made = std::exchange(made_, {});
  if (made.empty()) return {};
  // What the shell adds for one command was not made by a tool, and ends with that command.
  const std::optional<StoredDataframes> kept = context_.tool.empty() ? std::nullopt : storage();
  if (!kept) return store().publish(context_.caller, made);

  std::vector<std::string> stored;
  Result<void> outcome = [&]() -> Result<void> {
    for (const DataframePtr& dataframe : made) {
      if (dataframe->cached_source) continue;
      const Result<Time> put =
          kept->put(*dataframe, {.name = dataframe->name}, root(), context_.work);
      if (!put && put.error().is(project::kAlreadySaved)) return name_taken(dataframe->name);
      TRY(put);
      stored.push_back(dataframe->name);
    }
    return store().publish(context_.caller, made);
  }();
  if (!outcome) {
    for (const std::string& name : stored) std::ignore = kept->remove(name);
  }
  return outcome;
}

}  // namespace labport::workspace
