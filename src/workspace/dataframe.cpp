#include "workspace/dataframe.h"

#include <algorithm>

#include "base/dates.h"

namespace labport::workspace {

Handle handle_of(const Dataframe& dataframe) {
  Handle handle{.tableName = dataframe.name,
                .rowCount = dataframe.row_count,
                .columns = names_of(dataframe.columns),
                .createdAt = iso_time(dataframe.created_at),
                .expiresAt = iso_time(dataframe.expires_at)};
  for (const SqlColumn& column : dataframe.columns) handle.columnTypes.push_back(column.type);
  if (!dataframe.legend.empty()) handle.columnLegend = dataframe.legend;
  if (!dataframe.provenance.gaps.empty()) handle.truncated = true;
  return handle;
}

std::vector<std::string> names_of(const std::vector<SqlColumn>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &SqlColumn::name);
  return names;
}

}  // namespace labport::workspace
