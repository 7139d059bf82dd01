// What a worker does for each request of workspace/sql/messages.h.
#pragma once

#include "base/work.h"
#include "workspace/analysis/request.h"
#include "workspace/export/requests.h"
#include "workspace/sql/messages.h"
#include "workspace/worker/engine.h"

namespace labport::workspace {

[[nodiscard]] Result<Inspect::Reply> handle(Engine& engine, const Inspect& request);
[[nodiscard]] Result<ListedPivots> handle(Engine& engine, const ListPivotValues& request);
[[nodiscard]] Result<TraceTextNumbers::Reply> handle(Engine& engine,
                                                     const TraceTextNumbers& request);
[[nodiscard]] Result<Describe::Reply> handle(Engine& engine, const Describe& request);
[[nodiscard]] Result<RowPage> handle(Engine& engine, const Fetch& request);
[[nodiscard]] Result<WrittenTable> handle(Engine& engine, const WriteFile& request);
[[nodiscard]] Result<WrittenTable> handle(Engine& engine, const WriteWorkbook& request);
[[nodiscard]] Result<TableIdentity> handle(Engine& engine, const IdentifyTable& request);
[[nodiscard]] Result<NamedSpectra> handle(Engine& engine, const ListSpectra& request);
[[nodiscard]] Result<WrittenTable> handle(Engine& engine, const SaveQuery& request);
[[nodiscard]] Result<WrittenTable> handle(Engine& engine, const SaveSpool& request);
[[nodiscard]] Result<WrittenTable> handle(Engine& engine, const SaveTable& request);
[[nodiscard]] Result<plot::Summary> handle(Engine& engine, const Draw& request);
[[nodiscard]] Result<AnalysisReply> handle(Engine& engine, const Analyze& request);

// For one request: its progress goes to the server, a few times a second.
[[nodiscard]] Work work_reporting_to_server();

}  // namespace labport::workspace
