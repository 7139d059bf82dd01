// The catalogues of a running Arranger.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "catalogue/back_end.h"
#include "catalogue/remembered.h"
#include "net/client.h"
#include "net/url.h"

namespace labport::catalogue {

// Thread-safe. `client` must outlive it, and it the catalogues that it gives.
class Arranger {
 public:
  Arranger(const net::Url& url, net::Client& client, std::chrono::milliseconds timeout);

  using Listing = std::map<std::string, std::shared_ptr<Catalogue>, std::less<>>;
  [[nodiscard]] Result<std::shared_ptr<const Listing>> catalogues(const Work& work);

  // A GET, or with a body a POST. Fails unless the reply is JSON with no `errors`.
  [[nodiscard]] Result<json::value> send(std::string_view path, std::string body,
                                         const Work& work) const;

  [[nodiscard]] const std::string& base_url() const { return base_url_; }

 private:
  std::string base_url_;
  net::Client& client_;
  std::chrono::milliseconds timeout_;
  Remembered<Listing> listing_;
};

}  // namespace labport::catalogue
