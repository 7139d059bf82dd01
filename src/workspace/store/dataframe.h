#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/lineage.h"
#include "workspace/store/owner_folder.h"

namespace labport::workspace {

using Time = std::chrono::system_clock::time_point;

// `identifiers` are names that SQL takes without quotes, as db::safe_names() makes them.
BOOST_DEFINE_FIXED_ENUM_CLASS(ColumnNaming, std::uint8_t, as_written, identifiers)

struct SqlColumn {
  std::string name;
  std::string type;
};

// What a dataframe that was read from a project has besides.
struct StoredInfo {
  bool is_saved = false;  // By its user. Otherwise it was kept through a restart, and expires.
  std::string note;
  Time saved_at;
};

// A table in a Parquet file that never changes. The file lasts while anything holds this, so a
// drop cannot take it from under a query. DataframeBuilder makes one, and StoredDataframes
// makes one again.
struct Dataframe {
  std::string id;  // Unique, and unchanged by a rename.
  std::string name;
  std::shared_ptr<const TempPath> file;
  std::int64_t size_bytes = 0;
  std::string account;  // Whose share of the disk it uses.

  std::vector<SqlColumn> columns;
  std::map<std::string, std::string> legend;  // For each renamed column, its source's name.
  std::int64_t row_count = 0;
  Caveats caveats;
  Lineage::Ptr lineage;
  Time created_at;
  Time expires_at;

  // Set for a copy of a source, such as a catalogue, that SQL reads by the source's own name. The
  // copy is not listed, and is used only while the source is still this very object.
  std::optional<std::weak_ptr<const void>> cached_source;

  std::optional<StoredInfo> stored;

  [[nodiscard]] bool is_saved() const { return stored && stored->is_saved; }
  [[nodiscard]] bool has_expired() const { return expires_at <= Time::clock::now(); }

  // Whether something else, such as a cleaner of TMPDIR, has deleted the file.
  [[nodiscard]] bool is_lost() const;
};

using DataframePtr = std::shared_ptr<const Dataframe>;

[[nodiscard]] std::vector<std::string> names_of(const std::vector<SqlColumn>& columns);

}  // namespace labport::workspace
