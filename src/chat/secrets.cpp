#include "chat/secrets.h"

#include <boost/algorithm/string/replace.hpp>

#include "base/credential_names.h"
#include "base/json.h"
#include "base/text.h"

namespace labport::chat {
namespace {

constexpr std::string_view kMask = "(secret)";

// Tools accept an object that is written as a string.
std::optional<json::value> object_in(const json::value& value) {
  if (!value.is_string() || !trim(value.get_string()).starts_with('{')) return std::nullopt;
  Result<json::value> parsed = parse_json(value.get_string());
  return parsed ? std::optional(*std::move(parsed)) : std::nullopt;
}

// What stands between "user:" and "@" in a URL, or nothing.
std::string_view password_in_url(std::string_view text) {
  const std::size_t scheme = text.find("://");
  if (scheme == std::string_view::npos) return {};
  text.remove_prefix(scheme + 3);
  text = text.substr(0, text.find_first_of("/ "));
  const std::size_t colon = text.find(':');
  const std::size_t at = text.rfind('@');
  return at != std::string_view::npos && colon < at ? text.substr(colon + 1, at - colon - 1) : "";
}

}  // namespace

Secrets::Secrets(const Conversation& conversation) {
  for (const Turn& turn : conversation.turns) {
    for (const MadeCall& call : turn.calls()) add_from(call.arguments);
  }
}

void Secrets::add_from(const json::object& arguments) {
  gather(arguments, false);
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

// NOLINTNEXTLINE(misc-no-recursion): the JSON parser bounds the depth, and a string the nesting.
void Secrets::gather(const json::value& value, bool is_secret) {
  // Anything shorter is masked as an argument, but would match all over a text.
  constexpr std::size_t kShortest = 4;
  if (value.is_object()) {
    for (const auto& [key, item] : value.get_object())
      gather(item, is_secret || names_credential(key));
  } else if (value.is_array()) {
    for (const json::value& item : value.get_array()) gather(item, is_secret);
  } else if (is_secret && (value.is_string() || value.is_number())) {
    std::string text = scalar_text(value);
    if (text.size() >= kShortest && text != kMask) secrets_.push_back(std::move(text));
  } else if (const std::optional<json::value> inner = object_in(value)) {
    gather(*inner, false);
  } else if (value.is_string()) {
    gather(json::value(password_in_url(value.get_string())), true);
  }
}

void Secrets::mask(std::string& text) const {
  for (const std::string& secret : secrets_) boost::replace_all(text, secret, kMask);
}

// `is_argument` values are also masked by their keys.
// NOLINTNEXTLINE(misc-no-recursion): as above.
void Secrets::mask(json::value& value, bool is_argument) const {
  if (value.is_object()) {
    for (auto& entry : value.get_object()) {
      if (is_argument && names_credential(entry.key()) && !entry.value().is_null())
        entry.value() = kMask;
      mask(entry.value(), is_argument);
    }
  } else if (value.is_array()) {
    for (json::value& item : value.get_array()) mask(item, is_argument);
  } else if (std::optional<json::value> inner = is_argument ? object_in(value) : std::nullopt) {
    mask(*inner, true);
    value = to_text(*inner);
  } else if (value.is_string()) {
    std::string text(value.get_string());
    mask(text);
    value = text;
  }
}

void Secrets::mask(Reasoning& reasoning) const {
  mask(reasoning.text);
  // A block is signed, so it cannot be changed. Those of a finished turn may be left out.
  if (!secrets_.empty()) reasoning.blocks.clear();
}

void Secrets::mask(std::optional<Failure>& failure) const {
  if (failure) mask(failure->message);
}

MadeCall Secrets::masked(MadeCall call) const {
  for (json::object* object : {&call.arguments, &call.result}) {
    json::value value = std::move(*object);
    mask(value, object == &call.arguments);
    *object = std::move(value.get_object());
  }
  for (std::string& warning : call.warnings) mask(warning);
  mask(call.error);
  return call;
}

Turn Secrets::masked(Turn turn) const {
  for (Round& round : turn.rounds) {
    mask(round.text);
    mask(round.reasoning);
    for (MadeCall& call : round.calls) call = masked(std::move(call));
  }
  for (std::string& warning : turn.warnings) mask(warning);
  mask(turn.question);
  mask(turn.answer);
  mask(turn.reasoning);
  mask(turn.error);
  std::erase_if(turn.unverified_numbers,
                [&](const std::string& number) { return !turn.answer.contains(number); });
  return turn;
}

}  // namespace labport::chat
