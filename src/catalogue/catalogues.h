// All the catalogues that a server offers, by id.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/cache.h"
#include "catalogue/arranger/arranger.h"
#include "catalogue/embedded/local_files.h"
#include "catalogue/opensearch/cluster.h"

namespace labport::catalogue {

struct ClusterSource {
  ClusterAddress address;
  std::optional<fs::path> config_folder;
};

struct Sources {
  std::map<std::string, std::variant<LocalSource, ClusterSource>> named;
  std::optional<net::Url> arranger;
  std::string arranger_token;        // A secret, or empty.
  std::vector<std::string> allowed;  // If not empty, no other id exists.
  std::chrono::milliseconds timeout{10'000};
  net::ClientSettings client;

  [[nodiscard]] bool empty() const { return named.empty() && !arranger; }
};

struct CatalogueListing {
  std::vector<std::shared_ptr<Catalogue>> catalogues;  // By id.
  std::optional<Error> arranger_failure;
};

struct KnownIds {
  std::vector<std::string> ids;
  bool complete = true;  // False if Arranger did not answer, and may have others.
};

// Thread-safe. Making it reads no file and contacts no server.
class Catalogues {
 public:
  Catalogues(const Sources& sources, const cache::Cache& cache);

  // A configured catalogue hides Arranger's catalogue of the same id.
  [[nodiscard]] Result<std::shared_ptr<Catalogue>> find(std::string_view id, const Work& work);

  [[nodiscard]] CatalogueListing list(const Work& work);

  // As Catalogue::store_index(). It asks no server.
  [[nodiscard]] Result<void> store_index(std::string_view id, const Work& work);

  // The ids that are known without asking a server.
  [[nodiscard]] std::vector<std::string> configured_ids() const;

  // Those, and Arranger's. It is asked at most once a minute, even if it does not answer.
  [[nodiscard]] KnownIds known_ids(const Work& work);

 private:
  [[nodiscard]] bool allows(std::string_view id) const;

  net::Client client_;
  std::vector<std::string> allowed_;
  std::optional<Arranger> arranger_;
  Arranger::CataloguesById named_;
  TtlCache<KnownIds> known_ids_;
};

}  // namespace labport::catalogue
