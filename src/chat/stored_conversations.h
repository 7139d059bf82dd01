// One user's conversations in a project, with their secrets masked.
#pragma once

#include "chat/conversation.h"

namespace labport::project {
class Project;
}

namespace labport::chat {

struct ConversationSummary {
  std::string id;
  std::string title;  // Its first question, shortened.
  std::int64_t questions = 0;
  std::string savedAt;
};

class StoredConversations {
 public:
  // `project` must outlive this. `owner` is from project::owner_of().
  StoredConversations(project::Project& project, std::string owner)
      : project_(project), owner_(std::move(owner)) {}

  // Replaces an earlier state of it. If another process has added to that meanwhile, this one is
  // given a new id, so that neither is lost.
  [[nodiscard]] Result<void> save(Conversation& conversation) const;

  // These two fail with `conversation_not_found`.
  [[nodiscard]] Result<Conversation> load(const std::string& id) const;
  [[nodiscard]] Result<void> remove(const std::string& id) const;

  // The latest first, without any that is damaged.
  [[nodiscard]] Result<std::vector<ConversationSummary>> list() const;

 private:
  project::Project& project_;
  std::string owner_;
};

[[nodiscard]] Conversation new_conversation();

}  // namespace labport::chat
