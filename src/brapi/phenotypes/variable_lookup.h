#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brapi/paging/prefetch_queue.h"
#include "brapi/phenotypes/scale.h"
#include "brapi/query/find_rows.h"

namespace labport::brapi {

struct VariableRecord {
  std::string id;
  std::string name;
  Scale scale;
};

// A server's variables, each read when first needed: those of a study, and failing that all of
// them. Use from one thread at a time.
class VariableLookup {
 public:
  using Records = std::map<std::string, VariableRecord, std::less<>>;  // By id.

  // `connection` must outlive it.
  VariableLookup(const Connection& connection, const Work& work)
      : connection_(connection), work_(work.silent()) {}

  // Begins to read the variables of `study` in the background.
  void prefetch(const std::string& study);

  // A variable that `study` has. It lasts as long as this. If the server does not describe it, it
  // has no name, its scale admits anything, and report() says so.
  [[nodiscard]] const VariableRecord& of(const std::string& id, const std::string& study);

  // Every variable that the server lists.
  [[nodiscard]] const Records& all();

  void report(Caveats& caveats) const;

 private:
  [[nodiscard]] Result<Records> list(const json::object& filters) const;
  void store(Result<Records> listed);
  void store_prefetched();

  const Connection& connection_;
  const Work work_;
  Records known_;
  Records undescribed_;
  std::set<std::string> studies_read_;
  bool all_read_ = false;
  std::string failure_;
  PrefetchQueue<Records> prefetched_;  // Last, as its requests use the rest.
};

// `name` without the ontology term that Breedbase ends it with. Any other suffix stays.
[[nodiscard]] std::string short_variable_name(const std::string& name);

}  // namespace labport::brapi
