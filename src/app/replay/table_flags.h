// Finds the step that each --table of a replay is for.
#pragma once

#include <map>
#include <span>

#include "base/lineage.h"
#include "base/work.h"

namespace labport::app {

// --table NAME=FILE
struct TableFlag {
  std::string name;
  std::string path;
};

using TablePaths = std::map<const LineageStep*, std::string>;

// The path for each `load_table` step that has one. A flag goes to the step of its name. As a save
// renames a table, and two saved tables may each have been loaded as `t`, it otherwise goes to a
// step that read the same bytes, or a file of the same name. It never stands for two different
// files. Fails with `invalid_arguments` if a flag is left over.
[[nodiscard]] Result<TablePaths> match_table_flags(std::span<const TableFlag> flags,
                                                   const Lineage& lineage, const Work& work);

}  // namespace labport::app
