// The only way to make a dataframe, so that none lacks its caveats or its lineage.
//
//   const auto builder = TRY(DataframeBuilder::begin(transaction, *args.name));
//   builder->rows().set_columns({{"id"}, {"mz", ColumnType::real}});
//   TRY(builder->rows().add_row(cells));
//   const DataframePtr peaks = TRY(builder->finish(caveats, {.inputs = {file_read}}));
//   return PeaksResult{.dataframe = transaction.handle_of(*peaks)};
//
// The dataframe joins the transaction, and others see it once that commits. Use a builder from one
// thread at a time. Its rows wait on disk, and go with it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/lineage.h"
#include "tables/read_table.h"
#include "workspace/store/spool.h"
#include "workspace/transaction.h"

namespace labport::workspace {

struct WrittenTable;

// Where a dataframe's rows came from.
struct Origin {
  std::vector<LineageInput> inputs;
  std::vector<DataframePtr> dataframes;  // Further inputs, whose lineages become part of this one.

  // The call that would make the same rows. If `tool` is empty, it is the transaction's own.
  std::string tool;
  json::object arguments;

  std::optional<std::weak_ptr<const void>> cached_source;  // As in Dataframe.
};

class DataframeBuilder {
 public:
  using Name = std::optional<std::string>;  // Without one, a dataframe gets an unguessable name.

  // Fails at once with `sql_rejected` or `register_as_clash` if the name cannot be had.
  [[nodiscard]] static Result<std::unique_ptr<DataframeBuilder>> begin(Transaction& transaction,
                                                                       Name name = {});

  // For a copy of a source, whose name need not be one that SQL takes without quotes.
  [[nodiscard]] static Result<std::unique_ptr<DataframeBuilder>> begin_source_cache(
      Transaction& transaction, std::string name);

  [[nodiscard]] RowSink& rows() { return spool_; }

  // The default is to keep the names as written.
  void set_naming(ColumnNaming naming) { naming_ = naming; }

  // Columns that are renamed are renamed in `caveats` too. Call it once.
  [[nodiscard]] Result<DataframePtr> finish(const Caveats& caveats, Origin origin);

  // From a user's CSV, JSON, Parquet or xlsx file.
  [[nodiscard]] static Result<DataframePtr> from_table(Transaction& transaction,
                                                       const SourceFile& file,
                                                       tables::Options options, Name name);

  // From a query, with the caveats and lineage of the dataframes that it reads.
  [[nodiscard]] static Result<DataframePtr> from_query(Transaction& transaction,
                                                       const std::string& sql, std::string name);

  // From a file that a worker has written, in at most room() bytes.
  [[nodiscard]] static Result<DataframePtr> from_written(Transaction& transaction, TempPath file,
                                                         WrittenTable table, Name name,
                                                         Caveats caveats, Origin origin);
  [[nodiscard]] static std::int64_t room(Transaction& transaction) { return transaction.room(); }

 private:
  struct Parts;

  DataframeBuilder(Transaction& transaction, std::shared_ptr<OwnerFolder> folder, Name name);

  [[nodiscard]] static Result<std::unique_ptr<DataframeBuilder>> create(Transaction& transaction,
                                                                        Name name);
  template <class Request>
  [[nodiscard]] static Result<Parts> store(Transaction& transaction, Request request);
  [[nodiscard]] static Result<DataframePtr> add(Transaction& transaction, Parts parts);

  Transaction& transaction_;
  Name name_;
  ColumnNaming naming_ = ColumnNaming::as_written;
  TempPath spool_file_;
  SpoolWriter spool_;
};

// Whether a new dataframe may have this name. Fails as DataframeBuilder::begin() does.
[[nodiscard]] Result<void> check_new_name(Transaction& transaction,
                                          const DataframeBuilder::Name& name);

}  // namespace labport::workspace
