// Tells whether a cohort still has the same documents, from a digest of them.
//
// A catalogue declares no id, so a document is known by all its fields outside nested lists. The
// order of the documents does not matter, and nor does a field without a value.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "catalogue/back_end.h"

namespace labport::tools {

// Whether a filter has a date such as `now-1y`, so that its matches change by themselves.
[[nodiscard]] bool depends_on_time(const catalogue::Filter& filter);

// While this stays the same, so do the filter's matches. Empty if nothing tells when they change,
// as on a server.
[[nodiscard]] std::string matches_revision(const catalogue::Index& index,
                                           const catalogue::Filter& filter);

// Reads every match. The digest is a stored format.
[[nodiscard]] Result<std::string> digest_matches(const catalogue::Index& index,
                                                 const catalogue::Filter& filter, const Work& work);

// Digests that were made lately, so that a file is not read for each use of a cohort. Thread-safe.
class MemberDigests {
 public:
  // `key` names the catalogue and the filter.
  [[nodiscard]] Result<std::string> get(const std::string& key, const catalogue::Index& index,
                                        const catalogue::Filter& filter, const Work& work);

 private:
  std::mutex mutex_;  // Guards digests_.
  std::map<std::string, std::string> digests_;
};

}  // namespace labport::tools
