#include "runtime/jobs.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

#include "support/results.h"

namespace labport::test {
namespace {

using runtime::Call;
using runtime::JobStatus;
using runtime::ToolOutput;
using std::chrono::seconds;

Result<ToolOutput> succeed(Call& /*call*/) { return ToolOutput(); }

Result<ToolOutput> run_until_cancelled(Call& call) {
  for (;;) {
    TRY(call.work().check());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Result<ToolOutput> need_consent(Call& call) {
  TRY(call.confirm("Sure?"));
  return ToolOutput();
}

using Handler = std::function<Result<ToolOutput>(Call&)>;

struct Jobs : testing::Test {
  runtime::CheckedCall checked(const Handler& handler) {
    tools.push_back({.info = {.name = "tool"}, .bind = [handler](const json::value& /*arguments*/) {
                       return runtime::Invocation{.run = handler};
                     }});
    return value_of(runtime::ToolRunner::check(tools.back(), {}, ann));
  }
  std::string start(const Handler& handler) {
    return value_of(jobs.start(Call(ann, {}), checked(handler))).id;
  }
  std::string start_asking() {
    const json::object forms{{"elicitation", json::object()}};
    return value_of(jobs.start_task(Call(ann, {}), checked(need_consent), forms)).id;
  }
  runtime::JobState settled(const std::string& id) {
    return value_of(jobs.wait(ann, id, seconds(60)));
  }

  const Caller ann{.owner = "ann"};
  const Caller bob{.owner = "bob"};
  std::atomic<int> now = 0;
  std::deque<runtime::Tool> tools;
  runtime::Registry registry;
  runtime::ToolRunner runner{registry};
  runtime::Jobs jobs{
      runner,
      {.retained = 2, .workers = 1, .retention = seconds(900), .tasks = 1, .retained_in_all = 4},
      [this] { return std::chrono::steady_clock::time_point(seconds(now.load())); }};
};

TEST_F(Jobs, SlotsAreCountedForEachOwnerAndInAll) {
  const std::string first = settled(start(succeed)).id;
  start(succeed);
  EXPECT_EQ(reason_of(jobs.start(Call(ann, {}), checked(succeed))), "too_many_jobs");
  start_asking();
  EXPECT_EQ(reason_of(jobs.start_task(Call(ann, {}), checked(succeed), {})), "too_many_jobs");
  EXPECT_EQ(reason_of(jobs.start(Call(bob, {}), checked(succeed))), "ok");
  EXPECT_EQ(reason_of(jobs.start(Call(bob, {}), checked(succeed))), "server_busy");
  value_of(jobs.release(ann, first));
  EXPECT_EQ(reason_of(jobs.start(Call(ann, {}), checked(succeed))), "ok");
}

TEST_F(Jobs, ExpireOnlyAfterTheyFinish) {
  const std::string id = start(run_until_cancelled);
  now = 10'000;
  value_of(jobs.cancel(ann, id));
  EXPECT_EQ(settled(id).status, JobStatus::cancelled);
  now = 10'899;
  EXPECT_EQ(reason_of(jobs.get(ann, id)), "ok");
  now = 10'900;
  EXPECT_EQ(reason_of(jobs.get(ann, id)), "job_not_found");
}

TEST_F(Jobs, OneCancelledInTheQueueNeverRuns) {
  const std::string running = start(run_until_cancelled);
  const auto ran = std::make_shared<std::atomic<bool>>(false);
  const std::string queued = start([ran](Call& call) {
    *ran = true;
    return succeed(call);
  });
  EXPECT_EQ(value_of(jobs.cancel(ann, queued)).status, JobStatus::cancelled);
  value_of(jobs.release(ann, queued));
  jobs.discard(ann, running);
  EXPECT_EQ(settled(start(succeed)).status, JobStatus::completed);
  EXPECT_FALSE(*ran);
}

TEST_F(Jobs, AnExceptionFailsItsJobAlone) {
  const auto job = settled(start([](Call&) -> Result<ToolOutput> { throw std::bad_alloc(); }));
  EXPECT_EQ(job.status, JobStatus::failed);
  EXPECT_EQ(reason_of(*job.outcome), "internal_error");
  EXPECT_EQ(settled(start(succeed)).status, JobStatus::completed);
}

TEST_F(Jobs, OnlyATaskMayAskAndItHoldsNoWorkerMeanwhile) {
  const std::string task = start_asking();
  EXPECT_TRUE(settled(task).questions.contains("confirm"));
  EXPECT_EQ(reason_of(*settled(start(need_consent)).outcome), "elicit_unavailable");
  const json::object no = parsed(R"({"confirm": {"action": "decline"}})").as_object();
  EXPECT_EQ(reason_of(jobs.answer(bob, task, no)), "job_not_found");
  value_of(jobs.answer(ann, task, no));
  EXPECT_EQ(reason_of(*settled(task).outcome), "user_declined");
}

TEST_F(Jobs, AnUnansweredTaskExpires) {
  const std::string task = settled(start_asking()).id;
  now = 900;
  EXPECT_EQ(reason_of(jobs.get(ann, task)), "job_not_found");
}

TEST_F(Jobs, ForgettingAnOwnerLeavesOthersAlone) {
  const std::string anns = start(run_until_cancelled);
  const std::string bobs = value_of(jobs.start(Call(bob, {}), checked(run_until_cancelled))).id;
  const auto forgotten = std::make_shared<std::latch>(1);
  jobs.forget("ann", [forgotten] { forgotten->count_down(); });
  forgotten->wait();
  EXPECT_EQ(reason_of(jobs.get(ann, anns)), "job_not_found");
  EXPECT_FALSE(value_of(jobs.get(bob, bobs)).cancel_requested);
}

}  // namespace
}  // namespace labport::test
