#include "web/open_questions.h"

#include "base/crypto.h"
#include "base/text.h"
#include "runtime/reasons.h"
#include "web/reasons.h"

namespace labport::web {

OpenQuestions::Claim::~Claim() {
  const std::scoped_lock lock(all_.mutex_);
  all_.entries_.erase(key_);
  all_.changed_.notify_all();
}

bool OpenQuestions::Claim::wait_for_consent(const std::function<void(const std::string& id)>& ask) {
  const std::string id = random_id();
  std::unique_lock lock(all_.mutex_);
  Entry& entry = all_.entries_.at(key_);
  entry.consent_id = id;
  entry.agrees = false;
  lock.unlock();
  ask(id);
  lock.lock();
  all_.changed_.wait_for(lock, stop_.get_token(), kConsentTime,
                         [&] { return entry.consent_id.empty(); });
  entry.consent_id.clear();
  return entry.agrees;
}

// A project finds a name in any letter case.
OpenQuestions::Key OpenQuestions::key_of(const std::string& account,
                                         const std::string& conversation) {
  return {account, to_lower(conversation)};
}

Result<std::unique_ptr<OpenQuestions::Claim>> OpenQuestions::claim(
    const std::string& account, const std::string& conversation) {
  const Key key = key_of(account, conversation);
  const std::scoped_lock lock(mutex_);
  if (entries_.contains(key)) {
    return fail(kConversationBusy, "A question of this conversation is still being answered.");
  }
  const auto is_own = [&](const auto& entry) { return entry.first.first == account; };
  if (std::cmp_greater_equal(std::ranges::count_if(entries_, is_own), kMostOfAccount)) {
    return fail(kTooManyQuestions, "One user may have {} questions open at once.", kMostOfAccount);
  }
  if (entries_.size() >= kMost) {
    return fail(runtime::kServerBusy, "The server is answering {} questions already.", kMost);
  }
  return std::make_unique<Claim>(*this, key, entries_[key].stop);
}

Result<void> OpenQuestions::stop(const std::string& account, const std::string& conversation) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key_of(account, conversation));
  if (found == entries_.end()) {
    return fail(kQuestionNotWaiting, "No question of that conversation is being answered.");
  }
  std::stop_source source = found->second.stop;
  lock.unlock();  // A stop runs callbacks.
  source.request_stop();
  return {};
}

Result<void> OpenQuestions::consent(const std::string& account, const std::string& id,
                                    bool agrees) {
  const std::scoped_lock lock(mutex_);
  for (auto& [key, entry] : entries_) {
    if (key.first != account || id.empty() || !secrets_equal(id, entry.consent_id)) continue;
    entry.consent_id.clear();
    entry.agrees = agrees;
    changed_.notify_all();
    return {};
  }
  return fail(kQuestionNotWaiting, "No question is waiting for that consent.");
}

void OpenQuestions::wait_if_stopping(const std::string& account, const std::string& conversation) {
  constexpr std::chrono::seconds kLongest{2};
  const Key key = key_of(account, conversation);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kLongest, [&] {
    const auto found = entries_.find(key);
    return found == entries_.end() || !found->second.stop.stop_requested();
  });
}

}  // namespace labport::web
