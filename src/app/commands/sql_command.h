#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/commands/commands.h"
#include "app/commands/shell_session.h"

namespace labport::app {

struct SqlOptions {
  std::string query;
  TableOptions tables;
  std::optional<std::string> format;       // Else a table at a terminal, and CSV anywhere else.
  std::optional<std::string> output_file;  // Its ending gives the format, unless `format` does.
  std::optional<std::string> save_name;
  std::string note;
  bool replace = false;
  std::optional<std::string> plot_file;
  // Those left out follow from the query's columns.
  std::optional<std::string> kind;
  std::optional<std::string> x;
  std::optional<std::string> y;
  std::optional<std::string> series;
  std::optional<std::string> title;
  std::optional<std::string> value;
  std::optional<std::string> lower;
  std::optional<std::string> upper;
  std::optional<std::string> panel;
  bool log_y = false;
};

[[nodiscard]] Result<ExitStatus> run_sql(Settings settings, SqlOptions options,
                                         const std::stop_token& stop);

}  // namespace labport::app
