#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/work.h"
#include "workspace/dataframe.h"

namespace labport::workspace {

// Hands a file's bytes to `take` in pieces.
[[nodiscard]] Result<void> copy_bytes(const SourceFile& file, const Work& work,
                                      const std::function<Result<void>(std::string_view)>& take);

// Fails with `invalid_filename` unless `name` is a plain file name.
[[nodiscard]] Result<void> check_filename(std::string_view name);

// The files that this process has exported. Only those are ever replaced or deleted, and only
// while nobody has changed them. Those that are left when the process ends stay. Thread-safe.
class Exports {
 public:
  struct Source {
    std::string owner;
    std::string dataframe;
    bool operator==(const Source&) const = default;
  };

  // Copies `draft` to `destination`, where it appears whole. Fails with `file_exists` unless the
  // name is free or is that of an export from the same source.
  [[nodiscard]] Result<void> publish(const fs::path& draft, const fs::path& destination,
                                     const Source& source, Time expires_at, const Work& work);

  void remove(const Source& source);
  void sweep();

 private:
  struct Record {
    Source source;
    FileStamp stamp;
    Time expires_at;
  };

  void remove_if(const std::function<bool(const fs::path&, const Record&)>& unwanted);

  std::mutex mutex_;  // Guards records_.
  std::map<fs::path, Record> records_;
};

}  // namespace labport::workspace
