#include "web/conversations.h"

#include "base/crypto.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "base/text.h"
#include "chat/reasons.h"
#include "project/project.h"

namespace labport::web {
namespace {

std::unexpected<Error> not_held(const std::string& id) {
  return fail(chat::kConversationNotFound, "There is no conversation {}.", quote(id));
}

}  // namespace

std::size_t bytes_of(const chat::Conversation& conversation) {
  return to_text(to_json(conversation)).size();
}

std::optional<chat::StoredConversations> Conversations::stored(const Caller& caller) const {
  std::optional<std::string> owner = project::owner_of(caller);
  if (project_ == nullptr || !owner) return std::nullopt;
  return chat::StoredConversations(*project_, *std::move(owner));
}

chat::Conversation Conversations::begin(const Caller& caller) const {
  if (keeps(caller)) return chat::new_conversation();
  return {.id = "chat_" + random_id()};
}

Result<chat::Conversation> Conversations::load(const Caller& caller, const std::string& id) {
  {
    const std::scoped_lock lock(mutex_);
    for (const Held& held : held_) {
      if (held.account == caller.account() && held.conversation.id == id) return held.conversation;
    }
  }
  const auto kept = stored(caller);
  if (!kept) return not_held(id);
  return kept->load(id);
}

Result<void> Conversations::save(const Caller& caller, chat::Conversation& conversation) {
  const std::string id = conversation.id;
  const auto kept = stored(caller);
  Result<void> saved = kept ? kept->save(conversation) : Result<void>();
  release(caller, id);
  if (!kept || !saved) hold(caller, conversation);
  return saved;
}

Result<void> Conversations::remove(const Caller& caller, const std::string& id) {
  const bool was_held = release(caller, id);
  const auto kept = stored(caller);
  Result<void> removed = kept ? kept->remove(id) : Result<void>(not_held(id));
  if (was_held && !removed && removed.error().is(chat::kConversationNotFound)) return {};
  return removed;
}

Result<std::vector<chat::ConversationSummary>> Conversations::list(const Caller& caller) const {
  const auto kept = stored(caller);
  if (!kept) return {};
  return kept->list();
}

void Conversations::hold(const Caller& caller, const chat::Conversation& conversation) {
  Held added{
      .account = caller.account(), .conversation = conversation, .bytes = bytes_of(conversation)};
  const std::scoped_lock lock(mutex_);
  std::size_t total = added.bytes;
  for (const Held& held : held_) total += held.bytes;
  for (; total > kHeldBytes && !held_.empty(); held_.pop_front()) total -= held_.front().bytes;
  held_.push_back(std::move(added));
}

bool Conversations::release(const Caller& caller, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return std::erase_if(held_, [&](const Held& held) {
           return held.account == caller.account() && held.conversation.id == id;
         }) > 0;
}

}  // namespace labport::web
