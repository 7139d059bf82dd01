// The table function behind db::Feed, private to this library.
#pragma once

#include <optional>

#include "db/api.h"
#include "db/database.h"

namespace labport::db {

struct FeedSlot {
  const Feed* feed = nullptr;  // For the statement that is running.
  std::optional<Error> error;  // The feed's own failure, which DuckDB would reduce to text.
};

// `slot` must outlive the database.
[[nodiscard]] Result<void> register_feed(duckdb_connection connection, FeedSlot& slot);

}  // namespace labport::db
