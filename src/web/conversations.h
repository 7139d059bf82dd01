// The conversations of the page's users, between their questions.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "base/caller.h"
#include "chat/stored_conversations.h"

namespace labport::web {

// A conversation is kept in its user's part of the project. One that cannot be, such as an
// anonymous caller's, is held in memory until newer ones need the room. Those are never listed, and
// their ids cannot be guessed, since strangers share an account.
//
// To anyone else a conversation is `conversation_not_found`. Thread-safe. Every function but
// keeps() and begin() may wait for the disk.
class Conversations {
 public:
  static constexpr std::size_t kLargestBytes = std::size_t{8} << 20U;  // Of one, as JSON.
  static constexpr std::size_t kHeldBytes = std::size_t{32} << 20U;    // Of all in memory.

  // `project` may be null, and must outlive this.
  explicit Conversations(project::Project* project) : project_(project) {}

  [[nodiscard]] bool keeps(const Caller& caller) const { return stored(caller).has_value(); }
  [[nodiscard]] chat::Conversation begin(const Caller& caller) const;

  // Its secrets may be unmasked.
  [[nodiscard]] Result<chat::Conversation> load(const Caller& caller, const std::string& id);
  // Fails if the project should have taken it and did not. It is then held in memory.
  [[nodiscard]] Result<void> save(const Caller& caller, chat::Conversation& conversation);
  [[nodiscard]] Result<void> remove(const Caller& caller, const std::string& id);
  [[nodiscard]] Result<std::vector<chat::ConversationSummary>> list(const Caller& caller) const;

 private:
  struct Held {
    std::string account;
    chat::Conversation conversation;
    std::size_t bytes = 0;
  };

  [[nodiscard]] std::optional<chat::StoredConversations> stored(const Caller& caller) const;
  void hold(const Caller& caller, const chat::Conversation& conversation);
  bool release(const Caller& caller, const std::string& id);  // Whether it was held.

  project::Project* const project_;
  std::mutex mutex_;      // Guards held_.
  std::list<Held> held_;  // The one that was last added to comes last.
};

[[nodiscard]] std::size_t bytes_of(const chat::Conversation& conversation);

}  // namespace labport::web
