#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"

namespace labport::cache {

// All that an entry's contents depend on. The build of the program is always part of it.
//
// The kind, paths and options choose the entry's file. Revisions and versions only decide whether
// that file is believed, so the entry of a new revision replaces the old one.
class Key {
 public:
  // `kind` is a word in lower case, under which `labport cache` counts the entry.
  Key(std::string_view kind, unsigned format_version);

  // `path` is absolute. The order of calls matters.
  Key& add_source(const fs::path& path, const FileStamp& stamp);
  Key& add_source(const SourceFile& file) { return add_source(file.path(), file.stamp()); }
  Key& add_option(std::string_view name, std::string_view value);

  [[nodiscard]] std::string file_name() const;
  [[nodiscard]] std::string digest() const;

  // File times advance in ticks, so a source that was just written can be written again and keep
  // its revision. This is how long that stays possible: as a rule zero, and at most two seconds.
  [[nodiscard]] std::chrono::milliseconds time_until_settled() const;

 private:
  std::string kind_;
  std::string identity_;
  std::string revisions_;
  std::chrono::system_clock::time_point settled_at_;
};

// The kind in a name that Key::file_name() gave. Empty for any other name.
[[nodiscard]] std::string_view kind_of_file(std::string_view name);

}  // namespace labport::cache
