#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/server.h"
#include "base/caveats.h"
#include "workspace/transaction.h"

namespace labport::app {

// The tables that flags add before a command's own query or call.
struct TableOptions {
  std::vector<std::string> files;  // --table NAME=FILE
  std::vector<std::string> loads;  // --load NAME=TOOL:JSON
};

// The calls of one shell command. Dataframes end with the command, so it loads those that it needs.
class ShellSession {
 public:
  // Without `has_named_runs`, the data root is only the working directory, and a saved dataframe
  // called `runs` or `spectra` comes before it.
  ShellSession(Server& server, Work work, bool has_named_runs)
      : server_(server), work_(std::move(work)), has_named_runs_(has_named_runs) {}

  // Adds the tables of `options`, and `runs` and `spectra` if `named` has them and no flag does.
  [[nodiscard]] Result<void> add_tables(const TableOptions& options,
                                        std::span<const std::string> named);

  [[nodiscard]] Result<runtime::ToolOutput> run(const std::string& tool,
                                                const json::value& arguments);

  // For SQL of the command's own. It lasts as long as the session.
  [[nodiscard]] workspace::Transaction& transaction();

  // Warnings are kept here, and printed after the progress bar is erased.
  void add_warnings(const Caveats& caveats);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  [[nodiscard]] Result<void> add_runs(std::span<const std::string> named);
  [[nodiscard]] Result<void> add_file(const std::string& argument);
  [[nodiscard]] Result<void> add_load(const std::string& argument);
  [[nodiscard]] Result<void> add_result(const std::string& name, const std::string& tool,
                                        const json::value& arguments);

  Server& server_;
  const Work work_;
  const bool has_named_runs_;
  runtime::Call own_call_{{.owner = kLocalOwner}, work_};
  std::vector<std::string> warnings_;
  bool has_table_flag_ = false;
};

// Replaces a hint that is meant for an MCP host with one that works at a shell.
[[nodiscard]] Error with_shell_advice(Error error);

// As Registry::find_tool, but the error for a tool that exists and is off says what turns it on.
[[nodiscard]] Result<const runtime::Tool*> find_shell_tool(const Server& server,
                                                           const std::string& name);

}  // namespace labport::app
