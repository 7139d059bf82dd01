#include "mcp/stdio/line_framer.h"

#include "base/text.h"

namespace labport::mcp {

void LineFramer::feed(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";  // Windows shells add one to a pipe.
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    const std::string_view piece = bytes.substr(0, end);
    if (!skipping_ && line_.size() + piece.size() > max_bytes_) {
      skipping_ = true;
      line_.clear();
      on_line_(std::nullopt);
    }
    if (!skipping_) line_ += piece;
    if (end == std::string_view::npos) return;
    std::string_view line = trim(line_);
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (!line.empty()) on_line_(line);
    line_.clear();
    skipping_ = false;
    bytes.remove_prefix(end + 1);
  }
}

}  // namespace labport::mcp
