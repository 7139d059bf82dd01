#include "chat/stored_conversations.h"

#include "base/catching.h"
#include "base/crypto.h"
#include "base/dates.h"
#include "base/from_json.h"
#include "base/text.h"
#include "chat/reasons.h"
#include "chat/secrets.h"
#include "project/project.h"

namespace labport::chat {
namespace {

project::Key conversation_key(const std::string& owner, const std::string& id) {
  return {.owner = owner, .kind = project::Kind::conversation, .name = id};
}

std::unexpected<Error> no_conversation(const std::string& id) {
  return fail(kConversationNotFound, "There is no conversation {}.", quote(id));
}

}  // namespace

Conversation new_conversation() {
  constexpr std::size_t kDigits = 12;
  return {.id = "chat_" + random_id().substr(0, kDigits)};
}

Result<void> StoredConversations::save(Conversation& conversation) const {
  constexpr std::size_t kTitleBytes = 80;
  if (conversation.turns.empty()) return {};
  const auto earlier =
      project_.find(conversation_key(owner_, conversation.id)).value_or(std::nullopt);
  if (earlier && earlier->count >= std::ssize(conversation.turns))
    conversation.id = new_conversation().id;

  const Secrets secrets(conversation);
  Conversation masked = conversation;
  for (Turn& turn : masked.turns) turn = secrets.masked(std::move(turn));
  TRY(project_.put({.key = conversation_key(owner_, masked.id),
                    .summary = shorten(masked.turns.front().question, kTitleBytes),
                    .count = std::ssize(masked.turns),
                    .details = to_json(masked).as_object()},
                   {.replace = true}, {}));
  return {};
}

Result<Conversation> StoredConversations::load(const std::string& id) const {
  std::optional<project::Record> record = TRY(project_.find(conversation_key(owner_, id)));
  if (!record) return no_conversation(id);
  Result<Conversation> conversation = catching([&]() -> Result<Conversation> {
    return from_json<Conversation>(json::value(std::move(record->details)));
  });
  if (!conversation) return project::damaged(record->key, "its record holds no conversation");
  return conversation;
}

Result<void> StoredConversations::remove(const std::string& id) const {
  if (!TRY(project_.remove(conversation_key(owner_, id)))) return no_conversation(id);
  return {};
}

Result<std::vector<ConversationSummary>> StoredConversations::list() const {
  std::vector<ConversationSummary> all;
  TRY(project_.list(owner_, project::Kind::conversation, [&](const project::Listed& listed) {
    if (listed.record) {
      all.push_back({.id = listed.name,
                     .title = listed.record->summary,
                     .questions = listed.record->count,
                     .savedAt = iso_time(listed.record->saved_at)});
    }
    return true;
  }));
  std::ranges::sort(all, std::greater(), &ConversationSummary::savedAt);
  return all;
}

}  // namespace labport::chat
