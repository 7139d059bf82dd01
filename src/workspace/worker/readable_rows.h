// Runs a bound query so that each of its cells arrives as cell_text.h describes for its family.
#pragma once

#include "workspace/worker/cell_text.h"
#include "workspace/worker/engine.h"

namespace labport::workspace {

[[nodiscard]] Result<db::Rows> readable_rows(Engine& engine, BoundQuery& plan);

[[nodiscard]] std::vector<TypeFamily> families_of(const std::vector<SqlColumn>& columns);

}  // namespace labport::workspace
