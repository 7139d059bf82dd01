// Puts the rows that several servers sent in one list, in which a line that they share is one row.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "brapi/query/entities.h"

namespace labport::brapi {

// The rows of one server. They wait as JSON text, which takes a fraction of the memory.
class ServerRows {
 public:
  struct Stored {
    std::string json;
    std::string pui;  // Empty unless it is a line that has one.
  };

  ServerRows(std::string alias, const EntitySpec& entity)
      : alias_(std::move(alias)), entity_(&entity) {}

  void add(const json::object& row);

  [[nodiscard]] const std::string& alias() const { return alias_; }
  [[nodiscard]] const EntitySpec& entity() const { return *entity_; }
  [[nodiscard]] const std::vector<Stored>& rows() const { return rows_; }

 private:
  std::string alias_;
  const EntitySpec* entity_;
  std::vector<Stored> rows_;
};

struct SourceRecord {
  std::string alias;
  std::optional<std::string> dbId;  // It means nothing on another server.
  json::object record;
};

struct MergedRow {
  std::optional<std::string> pui;
  std::vector<SourceRecord> sources;
  std::vector<std::string> conflicts;  // The fields, but for the id, whose values differ.
};

// Gives every row once, in the order of `servers`. Only germplasm merge, and only on an equal PUI
// that no server has twice. A merged row stands where its first record would.
[[nodiscard]] Result<void> merge_rows(std::span<const ServerRows> servers,
                                      const std::function<Result<void>(const MergedRow&)>& take);

}  // namespace labport::brapi
