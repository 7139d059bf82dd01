#include "app/settings.h"

namespace labport::app {

Result<void> Settings::read_variables(const Variables& variables) {
  constexpr std::int64_t kFewBytes = 1024;
  // Reading and writing JSON recurse, so the stack sets this one.
  constexpr std::int64_t kDeepestJson = 1024;
  TRY(variables.read("LABPORT_MAX_REQUEST_BYTES", request_limits.bytes, kFewBytes));
  TRY(variables.read("LABPORT_MAX_REQUEST_DEPTH", request_limits.depth, 8, kDeepestJson));
  TRY(variables.read("LABPORT_MAX_RESULT_BYTES", mzml_limits.result_bytes, kFewBytes));
  TRY(variables.read("LABPORT_MAX_EXPORT_BYTES", mzml_limits.export_bytes, kFewBytes));
  TRY(variables.read("LABPORT_MAX_RECORD_BYTES", read_options.max_record_bytes, kFewBytes));
  TRY(variables.read("LABPORT_MAX_ARRAY_BYTES", read_options.max_array_bytes, kFewBytes));
  TRY(variables.read("LABPORT_INDEX_CACHE_BYTES", index_cache_bytes, 0));
  TRY(variables.read("LABPORT_THREADS", read_options.threads, 1, 256));
  return {};
}

}  // namespace labport::app
