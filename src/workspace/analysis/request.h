// The request that runs an analysis in a worker, and its reply.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workspace/sql/messages.h"

namespace labport::workspace {

// The stage of progress during which the query's time limit applies, not the analysis's.
inline constexpr std::string_view kReadingStage = "reading";

struct AnalysisQuery {
  Query query;
  std::vector<TracedColumn> text_numbers;
};

struct OutputFiles {
  std::map<std::string, std::string> paths;  // By the key of each table.
  std::int64_t max_bytes = 0;                // For any one.
};

struct AnalysisReply {
  json::object summary;
  std::map<std::string, WrittenTable> tables;        // Those that it wrote.
  std::vector<std::vector<SqlColumn>> columns_read;  // Of each query.
  std::vector<Caveat> caveats;
};

struct Analyze {
  static constexpr std::string_view kName = "analyze";
  using Reply = AnalysisReply;
  std::string analysis;
  json::object spec;
  std::vector<AnalysisQuery> queries;
  std::int64_t memory_bytes = 0;
  OutputFiles output;
};

}  // namespace labport::workspace
