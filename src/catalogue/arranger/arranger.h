// The catalogues of a running Arranger.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "catalogue/back_end.h"
#include "catalogue/ttl_cache.h"
#include "net/client.h"
#include "net/url.h"

namespace labport::catalogue {

// Thread-safe. `client` must outlive this object, and this object the catalogues that it returns.
class Arranger {
 public:
  // A `token` that is not empty is sent as a bearer token, to the origin of `url` alone.
  Arranger(const net::Url& url, std::string token, net::Client& client,
           std::chrono::milliseconds timeout);

  using CataloguesById = std::map<std::string, std::shared_ptr<Catalogue>, std::less<>>;
  [[nodiscard]] Result<std::shared_ptr<const CataloguesById>> catalogues(const Work& work);

  // Sends a GET, or a POST if there is a body. Fails unless the reply is JSON with no `errors`.
  [[nodiscard]] Result<json::value> send(std::string_view path, std::string body,
                                         const Work& work) const;

  [[nodiscard]] const std::string& base_url() const { return base_url_; }

 private:
  std::string base_url_;
  std::string token_;
  net::Client& client_;
  std::chrono::milliseconds timeout_;
  TtlCache<CataloguesById> listing_;
};

}  // namespace labport::catalogue
