// One index on an OpenSearch or Elasticsearch cluster, reached through any of its nodes.
#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "net/client.h"
#include "net/url.h"

namespace labport::catalogue {

struct ClusterAddress {
  std::vector<net::Url> nodes;
  std::string index;
  std::string authorization;  // The header's value, or empty.

  // `[opensearch+]http(s)://HOST:PORT[,HOST:PORT…][/PREFIX]/INDEX`. Fails with `invalid_setting`.
  [[nodiscard]] static Result<ClusterAddress> parse(std::string_view text);
};

// Thread-safe. `client` must outlive it.
class Cluster {
 public:
  Cluster(ClusterAddress address, net::Client& client, std::chrono::milliseconds timeout)
      : address_(std::move(address)), client_(client), timeout_(timeout) {}

  struct Request {
    std::string method = "POST";
    std::string path;  // From the cluster's root. `{index}` stands for the index.
    std::string body;
    bool repeatable = true;
    int accepted_status = 0;  // An error status to accept, with a null reply.
    int busy_retries = 3;     // How often to send it again while the cluster answers 429.
  };

  // Tries the node that last answered, then the others, all within the timeout. If the cluster is
  // too busy, it pauses and starts again.
  [[nodiscard]] Result<json::value> send(Request call, const Work& work) const;

  // Runs a search. Fails with `incomplete_search` unless every shard finished in time.
  [[nodiscard]] Result<json::value> search(const json::object& body, const Work& work,
                                           std::string_view parameters = "") const;

  [[nodiscard]] const std::string& index() const { return address_.index; }

  // On the first node. It holds no secret.
  [[nodiscard]] std::string index_url() const {
    return address_.nodes.front().redacted() + address_.index;
  }

 private:
  [[nodiscard]] Result<net::Response> fetch_from_any_node(const Request& call,
                                                          const Work& work) const;

  const ClusterAddress address_;
  net::Client& client_;
  const std::chrono::milliseconds timeout_;
  mutable std::atomic<std::size_t> preferred_ = 0;
};

// The status with which a cluster turns down a request or a document that it has no room for yet.
inline constexpr int kBusyStatus = 429;

// Waits before a retry: a tenth of a second after the first try, and twice as long after each next.
[[nodiscard]] Result<void> back_off(int earlier_retries, const Work& work);

// Fails with `incomplete_search` unless the reply covers every shard.
[[nodiscard]] Result<json::value> if_complete(json::value reply);

// The most specific cause in a cluster's `error`.
[[nodiscard]] std::string cause_of(const json::value& error);

}  // namespace labport::catalogue
