// The interface of the three back ends: a local file, a cluster and Arranger. All are thread-safe.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "base/json.h"
#include "base/lineage.h"
#include "base/work.h"
#include "catalogue/documents.h"
#include "catalogue/sqon/filter.h"

namespace labport::catalogue {

BOOST_DEFINE_FIXED_ENUM_CLASS(SortMode, std::uint8_t, avg, max, min, sum)

struct SortKey {
  const Field* field = nullptr;
  bool descending = false;
  bool missing_first = false;
  SortMode mode = SortMode::min;
};

// Values of one keyword field, of which the caller wants to know whether they occur at all.
struct ValueCheck {
  const Field* field = nullptr;
  std::vector<std::string> values;
};

struct Search {
  Filter filter;
  bool wants_total = false;
  Selection selection;  // If empty, no documents are wanted.
  std::size_t offset = 0;
  std::size_t count = 0;
  std::vector<SortKey> sort;
  std::vector<const Field*> facets;
  bool facets_filter_themselves = false;
  std::size_t bucket_limit = kMaxSafeInteger;
  std::vector<ValueCheck> value_checks;
};

struct Bucket {
  std::string key;  // "1" or "0" for a boolean.
  std::int64_t documents = 0;

  bool operator==(const Bucket&) const = default;
};

struct Stats {
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> avg;
  double sum = 0;
  std::int64_t count = 0;
};

// One field's aggregation. A number or date field has `stats`; any other has the other members.
struct Facet {
  Stats stats;
  std::vector<Bucket> buckets;  // The first `bucket_limit`, by documents and then by key.
  std::size_t distinct = 0;
  std::int64_t missing = 0;            // Documents with a counted entry that has no value.
  bool counted_other_entries = false;  // The back end counted other entries than scope_of() says.
};

struct SearchResult {
  std::int64_t total = 0;
  // Normalized, under raw field names, with at least the selected fields.
  std::vector<json::object> documents;
  std::vector<Facet> facets;
  std::vector<ValueCheck> absent;  // The values of Search::value_checks that no document has.
  Caveats caveats;
};

class IndexedDocuments;

using DocumentVisitor = std::function<Result<void>(const json::object&)>;

// A catalogue's fields and documents as they were when it was opened. Filters and selections passed
// to it must point into its own schema.
class Index {
 public:
  explicit Index(Schema schema) : schema_(std::move(schema)) {}
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  Index(Index&&) = delete;
  Index& operator=(Index&&) = delete;
  virtual ~Index() = default;

  [[nodiscard]] const Schema& schema() const { return schema_; }

  [[nodiscard]] virtual Result<SearchResult> search(const Search& search,
                                                    const Work& work) const = 0;

  // Visits every match, however many, or fails. Returns what the reader should know about them.
  [[nodiscard]] virtual Result<Caveats> scan(const Search& search, const DocumentVisitor& visit,
                                             const Work& work) const = 0;

  // Where the documents come from: files with their revisions, or a URL that is read just now.
  [[nodiscard]] virtual std::vector<LineageInput> inputs() const = 0;

  // The request that search() would send, for a user to confirm. Empty if there is none to show.
  [[nodiscard]] virtual Result<std::string> request_text(const Search& /*search*/) const {
    return "";
  }

  // Null unless labport itself has indexed all of its documents.
  [[nodiscard]] virtual const IndexedDocuments* indexed_documents() const { return nullptr; }

  // What its users should know, such as a title row that was skipped. A caveat's columns are the
  // names of fields. Set before the index is shared.
  Caveats caveats;
  bool filtered_by_sign_in = false;

 private:
  Schema schema_;
};

BOOST_DEFINE_FIXED_ENUM_CLASS(BackEnd, std::uint8_t, embedded, opensearch, arranger)

struct CatalogueInfo {
  std::optional<std::string> description;
  std::string document_type;
  std::string endpoint;  // The GraphQL path that Arranger has, or would have.
  std::optional<std::string> failure;

  [[nodiscard]] static CatalogueInfo from_config(const std::string& id, const json::object& config);
};

class Catalogue {
 public:
  Catalogue(std::string id, BackEnd back_end) : id_(std::move(id)), back_end_(back_end) {}
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;
  Catalogue(Catalogue&&) = delete;
  Catalogue& operator=(Catalogue&&) = delete;
  virtual ~Catalogue() = default;

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] BackEnd back_end() const { return back_end_; }

  // The catalogue's description. It reads no documents.
  [[nodiscard]] virtual Result<CatalogueInfo> info(const Work& work) = 0;

  // Loads the index, or returns the one already loaded. After a failure the next call tries again.
  [[nodiscard]] virtual Result<std::shared_ptr<const Index>> open(const Work& work) = 0;

  // Leaves an undamaged index of a local catalogue in the cache on disk, or says why it cannot.
  [[nodiscard]] virtual Result<void> store_index(const Work& /*work*/) { return {}; }

 private:
  std::string id_;
  BackEnd back_end_;
};

// Puts `buckets` in order, and keeps the first `limit`.
void keep_first_buckets(Facet& facet, std::vector<Bucket> buckets, std::size_t limit);

// A search whose facets show which of the values occur, for a back end that has no quicker way.
[[nodiscard]] Search value_check_search(const std::vector<ValueCheck>& value_checks);
[[nodiscard]] std::vector<ValueCheck> absent_values(std::vector<ValueCheck> value_checks,
                                                    const std::vector<Facet>& facets);

// Whether a cluster's error says that it lacks the option that `wildcard` needs, and ours for that.
[[nodiscard]] bool refuses_case_insensitive(std::string_view cause);
[[nodiscard]] std::unexpected<Error> cluster_too_old();

// Reads a search engine's `stats` aggregation. Nothing if `reply` is not one.
[[nodiscard]] std::optional<Stats> read_stats(const json::value& reply);
[[nodiscard]] std::optional<std::int64_t> read_count(const json::value& reply);

}  // namespace labport::catalogue
