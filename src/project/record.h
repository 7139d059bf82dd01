// One thing that a project keeps. docs/projects.md gives the stored form.
#pragma once

#include <boost/describe/enum.hpp>
#include <chrono>
#include <optional>
#include <string>

#include "base/error.h"

namespace labport::project {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

// `connection` and `temporary_table` are the storage's, whose folder may also be a project's.
BOOST_DEFINE_FIXED_ENUM_CLASS(Kind, std::uint8_t, dataframe, cohort, connection, conversation,
                              temporary_table)

struct Key {
  std::string owner;  // Whose part of the project it is in.
  Kind kind{};
  std::string name;  // The case of ASCII letters is kept, but does not tell two names apart.
};

// The file that holds a record's rows. It never changes.
struct RowsFile {
  std::string id;
  std::int64_t size_bytes = 0;
  std::string checksum;
};

struct Record {
  Key key;
  std::string note;        // The user's own words.
  std::string summary;     // What it is, in one line, for a list.
  std::int64_t count = 0;  // Of rows or documents.
  json::object details;    // All else. Its keys belong to the kind.
  std::optional<Time> expires_at;

  // The project sets these two.
  Time saved_at;
  std::optional<RowsFile> file;
};

}  // namespace labport::project
