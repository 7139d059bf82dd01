#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/shape.h"
#include "workspace/folder.h"

namespace labport::workspace {

using Time = std::chrono::system_clock::time_point;

struct SqlColumn {
  std::string name;
  std::string type;
};

struct Provenance {
  std::string source;    // The tool that made it.
  std::string base_url;  // Empty for local data.
  json::value query;     // That tool's arguments.
  // How the rows fall short of what was asked for. Every result that uses them repeats these.
  std::vector<std::string> gaps;
};

// A table in a Parquet file that never changes. The file lasts while anything holds this.
struct Dataframe {
  std::shared_ptr<const TempPath> file;
  std::string name;
  std::vector<SqlColumn> columns;
  std::map<std::string, std::string> legend;  // For each renamed column, its source's name.
  std::int64_t row_count = 0;
  Provenance provenance;
  std::int64_t size_bytes = 0;
  Time created_at;
  Time expires_at;
};

using DataframePtr = std::shared_ptr<const Dataframe>;

// A dataframe as the result of any tool shows it.
struct Handle {
  std::string tableName;
  std::int64_t rowCount = 0;
  std::vector<std::string> columns;
  std::vector<std::string> columnTypes;
  Omittable<std::map<std::string, std::string>> columnLegend;
  std::string createdAt;
  std::string expiresAt;
  Omittable<bool> truncated;
  Omittable<std::int64_t> maxRows;     // The cap that cut it short.
  Omittable<std::int64_t> totalCount;  // How many rows its source says there are.
};

[[nodiscard]] Handle handle_of(const Dataframe& dataframe);

[[nodiscard]] std::vector<std::string> names_of(const std::vector<SqlColumn>& columns);

}  // namespace labport::workspace
