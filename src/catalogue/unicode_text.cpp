#include "catalogue/unicode_text.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <memory>
#include <stdexcept>

#include "base/text.h"

namespace labport::catalogue {
namespace {

icu::BreakIterator& word_breaker() {
  thread_local const std::unique_ptr<icu::BreakIterator> breaker = [] {
    UErrorCode status = U_ZERO_ERROR;
    // The standard analyzer keeps "a:b" as one word. ICU does that only for some languages, such as
    // Swedish.
    std::unique_ptr<icu::BreakIterator> made(
        icu::BreakIterator::createWordInstance(icu::Locale("sv"), status));
    if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
    return made;
  }();
  return *breaker;
}

// ICU joins Han and Hiragana into dictionary words; the standard analyzer takes each character
// alone.
bool stands_alone(UChar32 character) {
  return uscript_hasScript(character, USCRIPT_HAN) != 0 ||
         ublock_getCode(character) == UBLOCK_HIRAGANA;
}

}  // namespace

std::u32string folded_case(std::string_view text) {
  if (is_ascii(text)) {
    const std::string lower = to_lower(text);
    return {lower.begin(), lower.end()};
  }
  const auto wide = icu::UnicodeString::fromUTF8(text);
  std::u32string folded;
  for (std::int32_t at = 0; at < wide.length(); at = wide.moveIndex32(at, 1)) {
    folded += static_cast<char32_t>(u_foldCase(wide.char32At(at), U_FOLD_CASE_DEFAULT));
  }
  return folded;
}

std::vector<std::string> analyzed_words(std::string_view text) {
  constexpr std::int32_t kLongestWord = 255;
  const auto wide = icu::UnicodeString::fromUTF8(text);
  icu::BreakIterator& breaker = word_breaker();
  breaker.setText(wide);
  std::vector<std::string> words;
  for (std::int32_t at = 0, end = breaker.next(); end != icu::BreakIterator::DONE;
       at = end, end = breaker.next()) {
    const bool is_emoji = u_hasBinaryProperty(wide.char32At(at), UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
    if (breaker.getRuleStatus() == UBRK_WORD_NONE && !is_emoji) continue;
    for (icu::UnicodeString word; at < end;) {
      const UChar32 character = wide.char32At(at);
      word.append(u_tolower(character));
      at = wide.moveIndex32(at, 1);
      if (at == end || word.length() >= kLongestWord || stands_alone(character) ||
          stands_alone(wide.char32At(at))) {
        word.toUTF8String(words.emplace_back());
        word.remove();
      }
    }
  }
  return words;
}

}  // namespace labport::catalogue
