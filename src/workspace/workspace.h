// Dataframes by owner, and SQL on them.
//
//   std::unique_ptr<Draft> draft = TRY(workspace.draft(access));
//   draft->rows().set_columns({{"id"}, {"mz", ColumnType::real}});
//   TRY(draft->rows().add_row(cells));
//   DataframePtr peaks = TRY(workspace.publish(access, *draft, {.source = "load_peaks"}));
//
// Thread-safe. It makes no directory, thread or process, and loads no library, until it is used.
// A failed or cancelled call leaves every dataframe as it was.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/work.h"
#include "workspace/exports.h"
#include "workspace/messages.h"
#include "workspace/spool.h"
#include "workspace/store.h"
#include "workspace/worker_pool.h"

namespace labport::workspace {

struct Config {
  Limits limits;
  std::optional<fs::path> export_directory;
  fs::path program = "/proc/self/exe";  // Must call run_worker() when given kWorkerCommand.
};

// One call's standing in the workspace.
struct Access {
  std::string owner;
  // False where strangers share an owner. A name is then a key, and no answer reveals one.
  bool may_list = true;
  Work work;
};

// The rows of a dataframe to be. They wait on disk, and go with this object.
class Draft {
 public:
  Draft(std::shared_ptr<Folder> folder, std::int64_t max_bytes)
      : file_(std::move(folder)), spool_(file_.path(), max_bytes) {}

  [[nodiscard]] RowSink& rows() { return spool_; }

 private:
  friend class Workspace;
  TempPath file_;
  SpoolWriter spool_;
};

// A result, and the gaps of the dataframes that it came from.
template <class T>
struct Derived {
  T value;
  std::vector<std::string> gaps;
};

struct LoadedTable {
  DataframePtr dataframe;
  tables::Report report;
};

struct ResultFile {
  TempPath file;
  Written written;
};

struct Picture {
  std::string png;
  plot::Summary summary;
};

struct ExportRequest {
  std::string dataframe;
  FileFormat format{};
  std::optional<std::string> filename;
  std::optional<std::vector<std::string>> columns;
  std::optional<std::string> sql;
};

struct Exported {
  fs::path path;
  std::int64_t size_bytes = 0;
  Time expires_at;
  Written written;
};

class Workspace {
 public:
  explicit Workspace(Config config);

  [[nodiscard]] const Config& config() const { return config_; }

  [[nodiscard]] Result<std::unique_ptr<Draft>> draft(const Access& access);
  // Columns are renamed where SQL needs it, as the dataframe's legend then tells.
  [[nodiscard]] Result<DataframePtr> publish(const Access& access, Draft& draft,
                                             Provenance provenance);
  [[nodiscard]] Result<LoadedTable> load_table(const Access& access, const SourceFile& file,
                                               tables::Options options, Provenance provenance);

  // Fails with `dataframe_not_found`.
  [[nodiscard]] Result<DataframePtr> find(const Access& access, std::string_view name);
  [[nodiscard]] Result<std::vector<DataframePtr>> list(const Access& access);
  // `to` may be a name that SQL has to quote.
  [[nodiscard]] Result<void> rename(const Access& access, std::string_view from, std::string to);
  // Its exports go too. False if there was none.
  bool drop(const Access& access, std::string_view name);
  // Stops the owner's queries and frees the dataframes now, as when a session has ended.
  void forget(const std::string& owner);

  // All that follow put `sql` through the gate (gate.h).

  // In lower case, whether or not they exist.
  [[nodiscard]] Result<std::vector<std::string>> tables_in(const Access& access,
                                                           const std::string& sql);
  // Without running the query.
  [[nodiscard]] Result<std::vector<SqlColumn>> columns_of(const Access& access,
                                                          const std::string& sql);
  // The first rows, within `max_rows` and the inline limits. BIGINT, HUGEINT and DECIMAL values
  // are strings, which no client rounds.
  [[nodiscard]] Result<Derived<Page>> query(const Access& access, const std::string& sql,
                                            std::int64_t max_rows);
  [[nodiscard]] Result<DataframePtr> save(const Access& access, const std::string& sql,
                                          std::string name, Provenance provenance);
  [[nodiscard]] Result<Derived<ResultFile>> write(const Access& access, const std::string& sql,
                                                  FileFormat format);
  [[nodiscard]] Result<Derived<Exported>> export_file(const Access& access,
                                                      const ExportRequest& request);
  [[nodiscard]] Result<Derived<Picture>> plot(const Access& access, const std::string& sql,
                                              plot::Spec spec);

 private:
  struct Admitted;

  [[nodiscard]] Result<std::shared_ptr<Folder>> folder(const Access& access);
  [[nodiscard]] Result<Admitted> admit(const Access& access, const std::string& sql);
  [[nodiscard]] std::unexpected<Error> not_found(const Reason& reason, const Access& access,
                                                 std::string_view name);
  template <class Request>
  [[nodiscard]] Result<LoadedTable> load(const Access& access, TempPath file, Request request,
                                         Provenance provenance);

  const Config config_;
  Store store_;
  Exports exports_;
  WorkerPool workers_;
  std::once_flag janitor_started_;
  std::jthread janitor_;  // Last, so that it ends before the rest goes.
};

}  // namespace labport::workspace
