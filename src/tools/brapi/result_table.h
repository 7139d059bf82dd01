#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "brapi/query/row_collector.h"
#include "runtime/call.h"
#include "tools/brapi/brapi_tools.h"
#include "workspace/store/dataframe_builder.h"

namespace labport::tools::breeding {

// Makes one dataframe of a call, from the rows of one server. It must not outlive the call.
class ResultTable {
 public:
  ResultTable(BrapiTools& tools, const brapi::Connection& connection, runtime::Call& call);

  // For the rows of several servers.
  ResultTable(BrapiTools& tools, std::vector<std::string> base_urls, runtime::Call& call);

  // Begins the dataframe, for a tool that always makes one.
  [[nodiscard]] Result<RowSink*> begin(workspace::DataframeBuilder::Name name = {});

  // For rows that go inline as far as they fit: it calls begin() once one does not. It must not
  // outlive this. `max_bytes` can only lower the operator's limit.
  [[nodiscard]] brapi::RowCollector collector(
      std::optional<std::int64_t> load_limit,
      std::size_t max_bytes = std::numeric_limits<std::size_t>::max());

  // Ends the dataframe. `caveats` stay with it, and so reach every result that is made from it.
  [[nodiscard]] Result<workspace::Handle> finish(const Caveats& caveats);
  // The same after collector(). Nothing if all the rows are inline.
  [[nodiscard]] Result<std::optional<workspace::Handle>> finish(brapi::RowCollector& rows,
                                                                std::string_view usual_keys,
                                                                const Caveats& caveats);

  // A column's name in SQL, after finish(). The handle of a wide table names only the first ones.
  [[nodiscard]] const std::string& column_name(std::size_t index) const {
    return dataframe_->columns.at(index).name;
  }

 private:
  workspace::Transaction& transaction_;
  std::vector<std::string> base_urls_;
  brapi::InlineLimits inline_limits_;
  std::unique_ptr<workspace::DataframeBuilder> builder_;
  workspace::DataframePtr dataframe_;
};

}  // namespace labport::tools::breeding
