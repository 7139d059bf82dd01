// What every back end does. All of it is thread-safe.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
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
struct Probe {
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
  std::vector<Probe> probes;
};

struct Bucket {
  std::string key;  // "1" or "0" for a boolean.
  std::int64_t documents = 0;
  std::int64_t entries = 0;
};

struct Stats {
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> avg;
  double sum = 0;
  std::int64_t count = 0;
};

// An ordered field has stats, and any other the rest.
struct Facet {
  Stats stats;
  std::vector<Bucket> buckets;  // The first `bucket_limit`, by entries and then by key.
  std::size_t distinct = 0;
  std::int64_t missing = 0;  // Documents with a counted entry that has no value.
  bool off_scope = false;    // The back end counted other entries than scope_of() says.
};

struct Found {
  std::int64_t total = 0;
  std::vector<json::object> documents;  // Tidy, under raw names, with at least the selection.
  std::vector<Facet> facets;
  std::vector<Probe> absent;  // Of the probes' values, those that no document has.
  std::vector<std::string> warnings;
};

using DocumentVisitor = std::function<Result<void>(const json::object&)>;

// A catalogue at one time. Filters and selections must point into its own schema.
class Index {
 public:
  explicit Index(Schema schema) : schema_(std::move(schema)) {}
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  Index(Index&&) = delete;
  Index& operator=(Index&&) = delete;
  virtual ~Index() = default;

  [[nodiscard]] const Schema& schema() const { return schema_; }

  [[nodiscard]] virtual Result<Found> search(const Search& search, const Work& work) const = 0;

  // Visits every match, however many, or fails. Gives warnings.
  [[nodiscard]] virtual Result<std::vector<std::string>> scan(const Search& search,
                                                              const DocumentVisitor& visit,
                                                              const Work& work) const = 0;

  // The request that search() would send, for a user to confirm. Empty if there is none to show.
  [[nodiscard]] virtual Result<std::string> preview(const Search& /*search*/) const { return ""; }

  // What its users should know, such as a title row that was skipped. Set before it is shared.
  std::vector<std::string> warnings;
  bool filtered_by_sign_in = false;

 private:
  Schema schema_;
};

BOOST_DEFINE_FIXED_ENUM_CLASS(BackEnd, std::uint8_t, embedded, opensearch, arranger)

struct About {
  std::optional<std::string> description;
  std::string document_type;
  std::string endpoint;  // The GraphQL path that Arranger has, or would have.
  std::optional<std::string> failure;

  [[nodiscard]] static About from_config(const std::string& id, const json::object& config);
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

  // Reads no documents.
  [[nodiscard]] virtual Result<About> about(const Work& work) = 0;

  // Quick after the first call. A failure is not remembered.
  [[nodiscard]] virtual Result<std::shared_ptr<const Index>> open(const Work& work) = 0;

 private:
  std::string id_;
  BackEnd back_end_;
};

// Puts `buckets` in order, and keeps the first `limit`.
void keep_first_buckets(Facet& facet, std::vector<Bucket> buckets, std::size_t limit);

// For a back end that has no quicker way: a search whose facets show which values occur.
[[nodiscard]] Search probing_search(const std::vector<Probe>& probes);
[[nodiscard]] std::vector<Probe> absent_values(std::vector<Probe> probes,
                                               const std::vector<Facet>& facets);

// From a search engine's `stats`. Nothing if that is not what `reply` holds.
[[nodiscard]] std::optional<Stats> read_stats(const json::value& reply);
[[nodiscard]] std::optional<std::int64_t> read_count(const json::value& reply);

}  // namespace labport::catalogue
