#include "workspace/store/dataframe_builder.h"

#include <sys/stat.h>

#include <future>
#include <map>

#include "base/crypto.h"
#include "base/file_content.h"
#include "base/scratch_file.h"
#include "base/version.h"
#include "workspace/reasons.h"
#include "workspace/recipe/fingerprint.h"
#include "workspace/sql/gate.h"
#include "workspace/sql/queries.h"
#include "workspace/store/export_mark.h"

namespace labport::workspace {
namespace {

// A worker can reach nothing outside its folder, and a copy cannot change under it. Returns
// the digest of the bytes, which costs next to nothing here.
Result<std::string> copy_into(const fs::path& directory, const SourceFile& file, const Work& work) {
  if (::mkdir(directory.c_str(), 0700) != 0) return fail_errno("create a temporary directory");
  const ScratchFile out = TRY(ScratchFile::create(directory / "table"));
  ContentHasher hasher;
  TRY(copy_bytes(file, work, [&](std::string_view bytes) {
    hasher.update(bytes);
    return out.append(bytes);
  }));
  return hasher.finish();
}

Result<std::string> digest_of_spool(const fs::path& path, const std::vector<Column>& columns,
                                    const Work& work) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  Fingerprinter hasher(names, Fingerprinter::Doubles::exact);
  SpoolReader reader(TRY(SourceFile::open(path, "a temporary file")));
  while (const auto row = TRY(reader.next())) {
    TRY(work.check());
    for (std::size_t i = 0; i < std::min(row->size(), names.size()); ++i) {
      hasher.add_cell(i, (*row)[i]);
    }
    hasher.end_row();
  }
  return hasher.finish().digest;
}

// `caveats`, with the source's column names replaced by the dataframe's. One about a column that
// the dataframe does not have by that name, such as a field inside a STRUCT, concerns them all.
Caveats with_stored_names(const Caveats& caveats, const WrittenTable& table) {
  std::map<std::string_view, std::vector<std::string>> stored_names;
  for (const SqlColumn& column : table.columns) {
    const auto renamed = table.legend.find(column.name);
    stored_names[renamed != table.legend.end() ? renamed->second : column.name].push_back(
        column.name);
  }
  Caveats stored;
  for (Caveat caveat : caveats.all()) {
    for (const std::string& name : std::exchange(caveat.columns, {})) {
      const auto found = stored_names.find(name);
      if (found == stored_names.end()) {
        caveat.columns.clear();
        break;
      }
      caveat.columns.append_range(found->second);
    }
    stored.add(std::move(caveat));
  }
  return stored;
}

}  // namespace

struct DataframeBuilder::Parts {
  TempPath file;
  WrittenTable table;
  Name name;
  Caveats caveats;
  Origin origin;
  std::string rows_digest;  // As in StepOutput.
};

Result<void> check_new_name(Transaction& transaction, const DataframeBuilder::Name& name) {
  if (!name) return {};
  TRY(check_table_name(*name));
  if (transaction.has(*name)) return name_taken(*name);
  return {};
}

DataframeBuilder::DataframeBuilder(Transaction& transaction, std::shared_ptr<OwnerFolder> folder,
                                   Name name)
    : transaction_(transaction),
      name_(std::move(name)),
      spool_file_(std::move(folder)),
      spool_(spool_file_.path(), transaction.scratch_charge()) {}

Result<std::unique_ptr<DataframeBuilder>> DataframeBuilder::create(Transaction& transaction,
                                                                   Name name) {
  std::shared_ptr<OwnerFolder> folder = TRY(transaction.folder());
  transaction.workers().warm_up(folder);
  return std::unique_ptr<DataframeBuilder>(
      new DataframeBuilder(transaction, std::move(folder), std::move(name)));
}

Result<std::unique_ptr<DataframeBuilder>> DataframeBuilder::begin(Transaction& transaction,
                                                                  Name name) {
  TRY(check_new_name(transaction, name));
  return create(transaction, std::move(name));
}

Result<std::unique_ptr<DataframeBuilder>> DataframeBuilder::begin_source_cache(
    Transaction& transaction, std::string name) {
  return create(transaction, std::move(name));
}

template <class Request>
Result<DataframeBuilder::Parts> DataframeBuilder::store(Transaction& transaction, Request request) {
  transaction.context().work.report({.stage = "storing"});
  TempPath file(TRY(transaction.folder()));
  WorkerPool::Lease worker =
      TRY(transaction.lease_worker(transaction.config().limits.load_timeout));
  request.output = {.path = file.path(), .max_bytes = transaction.room()};
  Result<WrittenTable> table = worker.ask(request);
  if (!table && table.error().is(kQueryTimeout)) table.error().reason = kLoadTimeout;
  WrittenTable written = TRY(std::move(table));
  return Parts{.file = std::move(file), .table = std::move(written)};
}

Result<DataframePtr> DataframeBuilder::add(Transaction& transaction, Parts parts) {
  const CallContext& call = transaction.context();
  const auto size = static_cast<std::int64_t>(TRY(FileStamp::of(parts.file.path())).size);
  if (size > transaction.room()) return workspace_full();
  Dataframe dataframe{.id = random_id(),
                      .file = std::make_shared<TempPath>(std::move(parts.file)),
                      .size_bytes = size,
                      .account = call.caller.account(),
                      .columns = std::move(parts.table.columns),
                      .legend = std::move(parts.table.legend),
                      .row_count = parts.table.row_count,
                      .caveats = std::move(parts.caveats),
                      .created_at = Time::clock::now(),
                      .cached_source = std::move(parts.origin.cached_source)};
  dataframe.name = parts.name.value_or("df_" + dataframe.id);
  dataframe.expires_at = dataframe.created_at + transaction.config().limits.lifetime;
  std::vector<Lineage::Ptr> parents;
  for (const DataframePtr& input : parts.origin.dataframes) {
    parts.origin.inputs.push_back({.dataframe = input->name});
    parents.push_back(input->lineage);
  }
  const bool by_this_call = parts.origin.tool.empty();
  StepOutput output{.rows_digest = std::move(parts.rows_digest)};
  if (by_this_call) {
    output.was_required = call.needs_dataframe;
    for (const DataframePtr& made : transaction.made_) output.index += made->cached_source ? 0 : 1;
  }
  dataframe.lineage = std::make_shared<const Lineage>(
      LineageStep{.dataframe = dataframe.name,
                  .tool = by_this_call ? call.tool : parts.origin.tool,
                  .arguments = by_this_call ? call.arguments() : std::move(parts.origin.arguments),
                  .inputs = std::move(parts.origin.inputs),
                  .version = std::string(kVersion),
                  .output = {std::move(output)}},
      std::move(parents));
  return transaction.made_.emplace_back(std::make_shared<const Dataframe>(std::move(dataframe)));
}

Result<DataframePtr> DataframeBuilder::finish(const Caveats& caveats, Origin origin) {
  TRY(spool_.flush());
  std::future<Result<std::string>> rows_digest;
  if (std::ranges::any_of(origin.inputs, [](const auto& input) { return input.url.has_value(); })) {
    // Beside the worker, which stores the rows on one thread.
    rows_digest = std::async(std::launch::async, [this] {
      return digest_of_spool(spool_file_.path(), spool_.columns(), transaction_.context().work);
    });
  }
  Parts parts = TRY(
      store(transaction_,
            SaveSpool{.path = spool_file_.path(), .columns = spool_.columns(), .naming = naming_}));
  parts.name = name_;
  parts.caveats = with_stored_names(caveats, parts.table);
  if (rows_digest.valid()) parts.rows_digest = TRY(rows_digest.get());
  parts.origin = std::move(origin);
  return add(transaction_, std::move(parts));
}

Result<DataframePtr> DataframeBuilder::from_table(Transaction& transaction, const SourceFile& file,
                                                  tables::Options options, Name name) {
  TRY(check_new_name(transaction, name));
  const bool has_own_guards = TRY(tables::format_of(file)) == tables::Format::delimited &&
                              !options.strip_apostrophes.has_value() && is_export(file.path());
  if (has_own_guards) options.strip_apostrophes = true;
  ScratchCharge copy = transaction.scratch_charge();
  TRY(copy.add(static_cast<std::int64_t>(file.stamp().size)));
  const TempPath directory(TRY(transaction.folder()));
  transaction.workers().warm_up(directory.folder());
  std::string digest = TRY(copy_into(directory.path(), file, transaction.context().work));
  options.max_columns = static_cast<std::size_t>(transaction.config().limits.table_columns);
  options.max_unpacked_bytes = transaction.room();
  Parts parts = TRY(store(transaction, SaveTable{.directory = directory.path(),
                                                 .name = file.name(),
                                                 .options = std::move(options)}));
  parts.name = std::move(name);
  parts.caveats = with_stored_names(Caveats(parts.table.caveats), parts.table);
  LineageInput input = LineageInput::of_file(file.name(), file.path(), file.stamp());
  input.content.value = std::make_shared<const FileContent>(std::move(digest), file.path());
  parts.origin = {.inputs = {std::move(input)}};
  const CallContext& call = transaction.context();
  if (call.tool.empty() || has_own_guards) {
    parts.origin.tool = "load_table";
    parts.origin.arguments =
        call.tool.empty() ? json::object{{"file", file.name()}} : call.arguments();
    // A copy of the file is not marked as an export, and must replay all the same.
    if (has_own_guards) parts.origin.arguments["strip_apostrophes"] = true;
  }
  return add(transaction, std::move(parts));
}

Result<DataframePtr> DataframeBuilder::from_written(Transaction& transaction, TempPath file,
                                                    WrittenTable table, Name name, Caveats caveats,
                                                    Origin origin) {
  return add(transaction, {.file = std::move(file),
                           .table = std::move(table),
                           .name = std::move(name),
                           .caveats = std::move(caveats),
                           .origin = std::move(origin)});
}

Result<DataframePtr> DataframeBuilder::from_query(Transaction& transaction, const std::string& sql,
                                                  std::string name) {
  TRY(check_new_name(transaction, name));
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  TempPath file(TRY(transaction.folder()));
  const OutputFile output{.path = file.path(), .max_bytes = transaction.room()};
  WrittenTable table =
      TRY(admitted.worker.ask(SaveQuery{.query = std::move(admitted.query), .output = output}));
  Parts parts{.file = std::move(file),
              .table = std::move(table),
              .name = std::move(name),
              .origin = {.tool = "dataframe_query", .arguments = {{"sql", sql}}}};
  parts.caveats = admitted.caveats(parts.table.columns);
  for (const QuerySource& source : admitted.sources) {
    parts.origin.dataframes.push_back(source.dataframe);
  }
  return add(transaction, std::move(parts));
}

}  // namespace labport::workspace
