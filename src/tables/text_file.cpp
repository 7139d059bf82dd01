#include "tables/text_file.h"

#include <simdutf.h>

#include <algorithm>

#include "base/reasons.h"
#include "base/text.h"
#include "base/transcoder.h"
#include "tables/unpacked_bytes.h"

namespace labport::tables {
namespace {

constexpr std::string_view kUtf8 = "UTF-8";

// `after_return` carries a CR that ended the last piece.
void unify_line_ends(std::string& text, bool& after_return) {
  if (!after_return && !text.contains('\r')) return;
  char* kept = text.data();
  for (std::string_view rest = text; !rest.empty();) {
    if (after_return && rest.front() == '\n') rest.remove_prefix(1);
    const std::string_view line = rest.substr(0, rest.find('\r'));
    after_return = line.size() < rest.size();
    kept = std::char_traits<char>::move(kept, line.data(), line.size()) + line.size();
    if (after_return) *kept++ = '\n';
    rest.remove_prefix(line.size() + (after_return ? 1 : 0));
  }
  text.resize(static_cast<std::size_t>(kept - text.data()));
}

// Turns the pieces of one file into UTF-8 with "\n" ending each line.
class TextDecoder {
 public:
  TextDecoder(const SourceFile& file, const Options& options)
      : file_(file), encoding_(options.encoding.value_or(std::string(kUtf8))) {}

  // The text is valid until the next call.
  Result<std::string_view> decode(std::string_view bytes) {
    if (!unused_.empty()) bytes = joined_ = std::exchange(unused_, {}).append(bytes);
    if (!transcoder_ && !bytes.empty()) TRY(begin(bytes));
    if (bytes.empty()) return "";
    // Nearly all text is UTF-8 already, and checking that is many times quicker than converting.
    Result<std::size_t> used = simdutf::trim_partial_utf8(bytes.data(), bytes.size());
    text_.clear();
    const std::string_view whole = bytes.substr(0, *used);
    if (encoding_ == kUtf8 && simdutf::validate_utf8(whole.data(), whole.size())) {
      text_ = whole;
    } else {
      used = transcoder_.value().append(bytes, text_);
    }
    unify_line_ends(text_, after_return_);
    const std::size_t nul = text_.find('\0');
    line_ += count_line_ends(std::string_view(text_).substr(0, nul));
    if (nul != std::string::npos) return not_text(": it holds a NUL character");
    if (!used) return not_text("");
    unused_ = bytes.substr(*used);
    return text_;
  }

  [[nodiscard]] Result<void> finish() const {
    if (!unused_.empty()) return not_text("");
    return {};
  }

 private:
  // A byte order mark overrules the option, and is removed.
  Result<void> begin(std::string_view& bytes) {
    for (const auto& [mark, encoding] :
         {std::pair<std::string_view, std::string_view>{"\xEF\xBB\xBF", kUtf8},
          {"\xFF\xFE", "UTF-16LE"},
          {"\xFE\xFF", "UTF-16BE"}}) {
      if (!bytes.starts_with(mark)) continue;
      encoding_ = encoding;
      bytes.remove_prefix(mark.size());
      break;
    }
    transcoder_ = TRY(Transcoder::from(encoding_));
    return {};
  }

  [[nodiscard]] std::unexpected<Error> not_text(std::string_view detail) const {
    return fail(kBadEncoding,
                "Line {} of {} is not {} text{}. Pass the file's `encoding`, such as "
                "\"windows-1252\" or \"UTF-16LE\".",
                line_, quote(file_.name()), encoding_, detail);
  }

  const SourceFile& file_;
  std::string encoding_;
  std::optional<Transcoder> transcoder_;
  std::string unused_;  // The first bytes of a character that the next piece ends.
  std::string joined_;
  std::string text_;
  std::int64_t line_ = 1;
  bool after_return_ = false;
};

}  // namespace

std::int64_t count_line_ends(std::string_view text) {
  std::int64_t count = 0;
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++count;
  return count;
}

Result<void> read_as_text(const SourceFile& file, const Options& options,
                          const std::function<Result<void>(std::string_view)>& take) {
  TextDecoder decoder(file, options);
  TRY(read_unpacked(file, options.max_unpacked_bytes,
                    [&](std::string_view bytes) { return decoder.decode(bytes).and_then(take); }));
  return decoder.finish();
}

Result<std::string> read_whole_text(const SourceFile& file, const Options& options) {
  std::string text;
  text.reserve(file.stamp().size);
  TRY(read_as_text(file, options, [&](std::string_view piece) -> Result<void> {
    text += piece;
    return {};
  }));
  return text;
}

}  // namespace labport::tables
