#include "workspace/store/stored_dataframes.h"

#include "base/catching.h"
#include "base/from_json.h"
#include "base/json_reflection.h"
#include "base/scratch_file.h"
#include "workspace/recipe/recorded_steps.h"

namespace labport::workspace {
namespace {

// A record's details. The names of the members, and of theirs, are a stored format.
struct StoredDetails {
  std::int64_t created_at = 0;  // In milliseconds since 1970.
  std::vector<SqlColumn> columns;
  std::map<std::string, std::string> legend;
  std::vector<Caveat> caveats;
  std::vector<json::object> steps;
};

// The project may lose a saved dataframe's name at any time, and the copy must not stay for ever.
constexpr std::chrono::hours kSavedCopyLifetime{24};

project::Time in_milliseconds(Time time) {
  return std::chrono::floor<project::Time::duration>(time);
}

}  // namespace

Result<Time> StoredDataframes::put(const Dataframe& dataframe, const Naming& naming,
                                   const DataRoot* root, const Work& work) const {
  StoredDetails details{
      .created_at = in_milliseconds(dataframe.created_at).time_since_epoch().count(),
      .columns = dataframe.columns,
      .legend = dataframe.legend,
      .caveats = dataframe.caveats.all()};
  for (json::value& step :
       TRY(record_steps(*dataframe.lineage->renamed(naming.name), root, work))) {
    details.steps.push_back(std::move(step.as_object()));
  }
  const std::size_t width = dataframe.columns.size();
  project::Record record{
      .key = key_of(naming.name),
      .note = naming.note,
      .summary = fmt::format("{} column{}, from {}", width, width == 1 ? "" : "s",
                             dataframe.lineage->last_step().tool),
      .count = dataframe.row_count,
      .details = to_json(details).as_object()};
  if (lifetime_ == Lifetime::until_expiry)
    record.expires_at = in_milliseconds(dataframe.expires_at);
  const SourceFile rows = TRY(SourceFile::open(dataframe.file->path(), dataframe.name));
  return TRY(project_->put(std::move(record), {.replace = naming.replace, .rows = &rows}, work))
      .saved_at;
}

Result<bool> StoredDataframes::contains(std::string_view name) const {
  return project_->contains(key_of(name));
}

Result<bool> StoredDataframes::remove(std::string_view name) const {
  return project_->remove(key_of(name));
}

Result<Dataframe> StoredDataframes::dataframe_of(const project::Record& record) const {
  Result<Dataframe> dataframe = catching([&]() -> Result<Dataframe> {
    auto details = from_json<StoredDetails>(json::value(record.details));
    const project::RowsFile file = record.file.value_or(project::RowsFile());
    return Dataframe{.id = file.id,
                     .name = record.key.name,
                     .size_bytes = file.size_bytes,
                     .columns = std::move(details.columns),
                     .legend = std::move(details.legend),
                     .row_count = record.count,
                     .caveats = Caveats(details.caveats),
                     .lineage = TRY(lineage_from_steps(record.details.at("steps").as_array())),
                     .created_at = project::Time(project::Time::duration(details.created_at)),
                     .expires_at = record.expires_at.value_or(in_milliseconds(Time::clock::now()) +
                                                              kSavedCopyLifetime),
                     .stored = StoredInfo{.is_saved = lifetime_ == Lifetime::until_dropped,
                                          .note = record.note,
                                          .saved_at = record.saved_at}};
  });
  if (!dataframe) return project::damaged(record.key, "its record does not describe a dataframe");
  return dataframe;
}

Result<DataframePtr> StoredDataframes::open(std::string_view name, Store& store,
                                            const std::shared_ptr<OwnerFolder>& folder,
                                            const Caller& caller, const Work& work) const {
  const std::optional<project::OpenRecord> opened = TRY(project_->open(key_of(name)));
  if (!opened) return nullptr;
  const std::optional<project::RowsFile>& rows = opened->record().file;
  if (DataframePtr copy = store.find_stored_copy(caller.owner, name);
      copy && rows && copy->id == rows->id && !copy->is_lost()) {
    return copy;
  }
  store.drop_stored_copy(caller.owner, name);

  Dataframe dataframe = TRY(dataframe_of(opened->record()));
  if (dataframe.size_bytes > store.room(caller.account())) return workspace_full();
  dataframe.account = caller.account();
  dataframe.file = std::make_shared<const TempPath>(folder);
  const ScratchFile file = TRY(ScratchFile::create(dataframe.file->path()));
  TRY(opened->read(work, [&](std::string_view bytes) { return file.append(bytes); }));
  DataframePtr copy = std::make_shared<const Dataframe>(std::move(dataframe));
  TRY(store.publish(caller, {&copy, 1}));
  return copy;
}

Result<void> StoredDataframes::list(const std::function<bool(Result<DataframePtr>)>& visit,
                                    std::int64_t offset) const {
  const auto shared = [this](const project::Record& record) -> Result<DataframePtr> {
    return std::make_shared<const Dataframe>(TRY(dataframe_of(record)));
  };
  return project_->list(
      owner_, kind(),
      [&](const project::Listed& listed) { return visit(listed.record.and_then(shared)); }, offset);
}

}  // namespace labport::workspace
