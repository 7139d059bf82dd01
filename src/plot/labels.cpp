#include "plot/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace labport::plot {
namespace {

constexpr std::string_view kEllipsis = "…";
// These two bound the work on labels that are whole paragraphs.
constexpr std::size_t kMostLabelBytes = 1000;
constexpr std::size_t kMostSharedWords = 100;

struct Word {
  std::string_view text;
  // How often the label had it before. A replicate's 01 is thus not the 01 of a date.
  std::size_t repeat = 0;

  auto operator<=>(const Word&) const = default;
};

using Words = std::vector<Word>;
using WordSet = std::set<Word>;
using Labels = std::vector<std::string_view>;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

bool is_word_byte(char byte) {
  return static_cast<unsigned char>(byte) >= 0x80U || (byte >= '0' && byte <= '9') ||
         (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

// A label's words, and between them its separators. A number such as 0.25 or -45 is one word, as a
// part of it would be another number.
Words split_words(std::string_view label) {
  const auto is_digit = [&](std::size_t i) {
    return i < label.size() && label[i] >= '0' && label[i] <= '9';
  };
  const auto in_word = [&](std::size_t i) {
    const bool is_point = label[i] == '.' && i > 0 && is_digit(i - 1);
    const bool is_sign = label[i] == '-' && (i == 0 || !is_word_byte(label[i - 1]));
    return is_word_byte(label[i]) || ((is_point || is_sign) && is_digit(i + 1));
  };
  Words words;
  std::map<std::string_view, std::size_t> repeats;
  for (std::size_t start = 0, end = 1; start < label.size(); ++end) {
    if (end < label.size() && in_word(end) == in_word(start)) continue;
    const std::string_view text = label.substr(start, end - start);
    words.push_back({.text = text, .repeat = repeats[text]++});
    start = end;
  }
  return words;
}

bool is_separator(const Word& word) { return std::ranges::none_of(word.text, is_word_byte); }

// An ellipsis stands for each stretch of dropped words, and the separators around it.
std::string without_words(const Words& words, const WordSet& dropped) {
  const auto is_dropped = [&](std::size_t i) {
    return i < words.size() && dropped.contains(words[i]);
  };
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_dropped(i)) {
      if (!text.ends_with(kEllipsis)) text += kEllipsis;
    } else if (!is_separator(words[i]) || (!is_dropped(i + 1) && (i == 0 || !is_dropped(i - 1)))) {
      text += words[i].text;
    }
  }
  return text;
}

// The words that several labels have, by how many have them. The commonest come first.
std::map<std::size_t, Words, std::greater<>> shared_words(const std::vector<Words>& labels) {
  std::map<Word, std::size_t> counts;
  for (const Words& words : labels) {
    for (const Word& word : words) ++counts[word];
  }
  std::map<std::size_t, Words, std::greater<>> by_count;
  for (const auto& [word, count] : counts) {
    if (count > 1 && !is_separator(word)) by_count[count].push_back(word);
  }
  return by_count;
}

// Drops equally common words together, until all fit. It keeps a word that tells two labels apart.
std::vector<std::string> drop_shared_words(const std::vector<std::string>& labels,
                                           const FitsLabel& fits) {
  std::vector<Words> words(labels.size());
  std::vector<std::size_t> too_long;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i].size() > kMostLabelBytes) continue;
    words[i] = split_words(labels[i]);
    if (!fits(labels[i])) too_long.push_back(i);
  }
  std::vector<std::string> shortened = labels;
  WordSet dropped;
  std::size_t tries = 0;
  for (const Words& equally_common : shared_words(words) | std::views::values) {
    if (std::ranges::all_of(too_long, [&](std::size_t i) { return fits(shortened[i]); })) break;
    for (const Word& word : equally_common) {
      if (++tries > kMostSharedWords) return shortened;
      dropped.insert(word);
      std::vector<std::string> tried = shortened;
      for (const std::size_t i : too_long) tried[i] = without_words(words[i], dropped);
      const std::set<std::string_view> distinct(tried.begin(), tried.end());
      if (distinct.size() == tried.size() && !distinct.contains(kEllipsis)) {
        shortened = std::move(tried);
      } else {
        dropped.erase(word);
      }
    }
  }
  return shortened;
}

// `label` and then `ending`, cut in the middle of the label if need be.
std::string cut_in_middle(std::string_view label, std::string_view ending, const FitsLabel& fits) {
  if (std::string whole = fmt::format("{}{}", label, ending); fits(whole)) return whole;
  for (std::size_t kept = std::min(label.size(), kMostLabelBytes) / 2; kept > 0; --kept) {
    std::size_t head = kept - 1;
    std::size_t tail = label.size() - kept;
    while (head > 0 && continues_character(label[head])) --head;
    while (tail < label.size() && continues_character(label[tail])) ++tail;
    std::string cut =
        fmt::format("{}{}{}{}", label.substr(0, head), kEllipsis, label.substr(tail), ending);
    if (fits(cut)) return cut;
  }
  return fmt::format("{}{}", kEllipsis, ending);
}

// `label` from a little ahead of where it first differs from one of `others`.
std::string from_first_difference(std::string_view label, const Labels& others) {
  constexpr std::size_t kContextBytes = 3;
  std::size_t common = label.size();
  for (const std::string_view other : others) {
    common = std::min<std::size_t>(common, std::ranges::mismatch(label, other).in1 - label.begin());
  }
  std::size_t start = common - std::min(common, kContextBytes);
  while (start > 0 && continues_character(label[start])) --start;
  return fmt::format("{}{}", start > 0 ? kEllipsis : "", label.substr(start));
}

}  // namespace

std::vector<std::string> shorten_labels(std::vector<std::string> labels, const FitsLabel& fits) {
  for (std::string& label : labels) {
    std::ranges::replace_if(label, [](char c) { return c >= '\0' && c < ' '; }, ' ');
  }
  labels = drop_shared_words(labels, fits);

  std::vector<std::string> shown;
  std::map<std::string, Labels> alike;
  for (const std::string& label : labels) {
    alike[shown.emplace_back(cut_in_middle(label, "", fits))].push_back(label);
  }
  std::set<std::string> taken;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (const Labels& group = alike.at(shown[i]); group.size() > 1 && shown[i] != labels[i]) {
      shown[i] = cut_in_middle(from_first_difference(labels[i], group), "", fits);
    }
    for (std::size_t number = 2; !taken.insert(shown[i]).second; ++number) {
      shown[i] = cut_in_middle(labels[i], fmt::format(" ({})", number), fits);
    }
  }
  return shown;
}

}  // namespace labport::plot
