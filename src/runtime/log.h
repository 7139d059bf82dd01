#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "runtime/log_file.h"
#include "runtime/log_level.h"

namespace labport::runtime {

// The operator's log: one JSON object a line. Each output has a thread of its own, so a slow reader
// or disk delays no request; when one falls far behind, its lines are dropped, and their count is
// logged. Thread-safe, once its outputs have been added.
class Log {
 public:
  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  Log(Log&&) = delete;
  Log& operator=(Log&&) = delete;
  ~Log();

  void add_standard_error(LogLevel least);

  // Does nothing unless the settings name a directory. Fails if the file cannot be written.
  [[nodiscard]] Result<void> add_file(const LogSettings& settings);

  [[nodiscard]] bool wants(LogLevel level) const;

  // `fields` must hold no secret. Whatever text they hold stays inside its JSON string.
  void write(LogLevel level, std::string_view event, const json::object& fields);

 private:
  class Output;

  std::vector<std::unique_ptr<Output>> outputs_;
};

}  // namespace labport::runtime
