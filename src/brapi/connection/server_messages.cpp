#include "brapi/connection/server_messages.h"

#include <vector>

#include "base/text.h"
#include "brapi/row_fields.h"

namespace labport::brapi {

std::string error_statuses_in(const json::value& envelope) {
  std::vector<std::string> messages;
  for (const json::value& entry : as_list(member(envelope, {"metadata", "status"}))) {
    if (to_lower(text_of(member(entry, {"messageType"}))) != "error") continue;
    messages.push_back(unless_blank(text_of(member(entry, {"message"}))).value_or("(no message)"));
  }
  return join(messages, " ");
}

std::string cause_in(const json::value& reply) {
  if (std::string statuses = error_statuses_in(reply); !statuses.empty()) return statuses;
  if (!reply.is_object()) return "";
  const std::vector<std::string> causes =
      texts_at(reply.get_object(), "errors.message error_description message error");
  return causes.empty() ? "" : causes.front();
}

}  // namespace labport::brapi
