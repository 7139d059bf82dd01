// A reply from the bytes of a response: server-sent events, lines of JSON, or one JSON document.
#pragma once

#include "chat/providers/protocol.h"

namespace labport::chat {

class ReplyStream {
 public:
  explicit ReplyStream(const Protocol& protocol) : reader_(protocol.reader()) {}

  // The bytes may be cut anywhere. Gives the text that they add to the reply.
  [[nodiscard]] std::string add(std::string_view bytes);
  // The same, once no more will come.
  [[nodiscard]] std::string finish();

  [[nodiscard]] Reply& reply() { return reply_; }

 private:
  void read_line(std::string_view line);
  void read_pending();

  std::unique_ptr<ReplyReader> reader_;
  Reply reply_;
  std::string line_;     // Its end has not come yet.
  std::string pending_;  // Lines that are not yet a whole JSON object.
  bool lost_event_ = false;
};

}  // namespace labport::chat
