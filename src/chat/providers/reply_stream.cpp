#include "chat/providers/reply_stream.h"

#include "base/json.h"
#include "base/text.h"

namespace labport::chat {

std::string ReplyStream::add(std::string_view bytes) {
  const std::size_t known = reply_.text.size();
  for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    read_line(trim(line_.append(bytes.substr(0, end))));
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
  line_ += bytes;
  return reply_.text.substr(known);
}

std::string ReplyStream::finish() {
  const std::size_t known = reply_.text.size();
  read_line(trim(line_));
  read_pending();
  // A reply with a hole in it could hold half a number, or half a query.
  if (lost_event_ || !pending_.empty()) reply_.end = Reply::End::none;
  return reply_.text.substr(known);
}

void ReplyStream::read_line(std::string_view line) {
  constexpr std::string_view kData = "data:";
  if (line.empty()) {
    read_pending();
    lost_event_ |= !std::exchange(pending_, {}).empty();
  } else if (line.starts_with(kData) && trim(line.substr(kData.size())) == "[DONE]") {
    if (reply_.end == Reply::End::none) reply_.end = Reply::End::done;
  } else if (line.starts_with(kData) || line.starts_with('{')) {
    const bool is_first = pending_.empty();
    pending_ += trim(line.starts_with(kData) ? line.substr(kData.size()) : line);
    // An event of many lines waits for its end, so that it is not parsed anew with each.
    if (is_first) read_pending();
  } else if (!pending_.empty() && !line.starts_with(':')) {
    pending_ += line;
  }
}

void ReplyStream::read_pending() {
  const Result<json::value> event = parse_json(pending_);
  if (!event) return;
  pending_.clear();
  if (!event->is_object()) return;
  if (const json::value& error = member(event->get_object(), "error"); !error.is_null()) {
    reply_.error = *event;
  } else {
    reader_->read(event->get_object(), reply_);
  }
}

}  // namespace labport::chat
