#include "web/transfers.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/results.h"

namespace labport::test {
namespace {

TEST(Transfers, AnIdleServerDeletesADroppedFileWhenItsTimeIsUp) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kLifetime{1000};
  web::Transfers transfers(100, kLifetime);
  const auto began = Clock::now();
  const std::string id = value_of(transfers.begin_upload("ann", "empty.csv", 0));
  const fs::path file = value_of(transfers.upload("ann", id))->path() / "empty.csv";

  while (fs::exists(file) && Clock::now() < began + std::chrono::seconds(30)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_FALSE(fs::exists(file));
  EXPECT_GE(Clock::now() - began, kLifetime);
  EXPECT_EQ(reason_of(transfers.upload("ann", id)), "transfer_not_found");
}

}  // namespace
}  // namespace labport::test
