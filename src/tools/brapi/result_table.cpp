#include "tools/brapi/result_table.h"

#include "tools/common/transaction.h"

namespace labport::tools::breeding {

ResultTable::ResultTable(BrapiTools& tools, const brapi::Connection& connection,
                         runtime::Call& call)
    : ResultTable(tools, std::vector{connection.endpoint->target().base.text}, call) {}

ResultTable::ResultTable(BrapiTools& tools, std::vector<std::string> base_urls, runtime::Call& call)
    : transaction_(transaction_of(tools.workspace, call)),
      base_urls_(std::move(base_urls)),
      inline_limits_{.rows = tools.connections.settings().limits.inline_rows,
                     .bytes = tools.connections.settings().limits.inline_bytes,
                     .always_table = call.needs_dataframe()} {}

Result<RowSink*> ResultTable::begin(workspace::DataframeBuilder::Name name) {
  builder_ = TRY(workspace::DataframeBuilder::begin(transaction_, std::move(name)));
  builder_->set_naming(workspace::ColumnNaming::identifiers);
  return &builder_->rows();
}

brapi::RowCollector ResultTable::collector(std::optional<std::int64_t> load_limit,
                                           std::size_t max_bytes) {
  brapi::InlineLimits limits = inline_limits_;
  if (load_limit) limits.rows = static_cast<std::size_t>(*load_limit);
  limits.bytes = std::min(limits.bytes, max_bytes);
  return {limits, [this] { return begin(); }};
}

Result<workspace::Handle> ResultTable::finish(const Caveats& caveats) {
  std::vector<LineageInput> inputs;
  inputs.reserve(base_urls_.size());
  for (const std::string& url : base_urls_) inputs.push_back(LineageInput::of_url(url));
  dataframe_ = TRY(builder_->finish(caveats, {.inputs = std::move(inputs)}));
  return transaction_.handle_of(*dataframe_);
}

Result<std::optional<workspace::Handle>> ResultTable::finish(brapi::RowCollector& rows,
                                                             std::string_view usual_keys,
                                                             const Caveats& caveats) {
  if (!TRY(rows.finish(usual_keys))) return std::nullopt;
  return finish(caveats);
}

}  // namespace labport::tools::breeding
