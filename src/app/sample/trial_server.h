#pragma once

#include <memory>
#include <string>
#include <thread>

#include "app/sample/brapi_records.h"
#include "http/listener.h"

namespace labport::app::sample {

// A read-only BrAPI server on a free loopback port, for as long as this lives.
class TrialServer final : public http::Service {
 public:
  explicit TrialServer(http::Listener listener);
  [[nodiscard]] static Result<std::unique_ptr<TrialServer>> start();

  [[nodiscard]] const std::string& base_url() const { return base_url_; }

  void serve(std::shared_ptr<http::PendingRequest> pending) override;
  void refuse(std::shared_ptr<http::PendingRequest> pending, const Error& why) override;
  void tick(std::size_t /*open_connections*/) override {}

 private:
  // Null if there is nothing at that path.
  [[nodiscard]] json::value answer(std::string_view path, std::string_view query);

  // Made when first asked for, so that a start does not wait. Only `thread_` touches them.
  Tables tables_;
  http::Listener listener_;
  const std::string base_url_;
  std::jthread thread_;  // Last, so that it ends before the rest goes.
};

}  // namespace labport::app::sample
