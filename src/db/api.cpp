#include "db/api.h"

#include "base/platform.h"
#include "db/reasons.h"

namespace labport::db {
namespace {

template <class Function>
Result<void> find(void* library, const char* name, Function& function) {
  function = platform::library_function<Function>(library, name);
  if (function == nullptr) return fail(kEngineMissing, "This libduckdb lacks {}.", name);
  return {};
}

Result<Api> open_library() {
  void* library = TRY(platform::load_library("duckdb", kEngineMissing));
  Api functions;
#define LABPORT_FIND(name) TRY(find(library, "duckdb_" #name, functions.name));
  LABPORT_DUCKDB_FUNCTIONS(LABPORT_FIND)
#undef LABPORT_FIND
  return functions;
}

const Result<Api>& loaded() {
  static const Result<Api> functions = open_library();
  return functions;
}

}  // namespace

Result<void> load_api() {
  if (!loaded()) return std::unexpected(loaded().error());
  return {};
}

const Api& api() { return *loaded(); }

std::string take(const char* text) {
  std::string copy = text != nullptr ? text : "";
  api().free(const_cast<char*>(text));  // NOLINT(*-const-cast): the API returns some as const.
  return copy;
}

}  // namespace labport::db
