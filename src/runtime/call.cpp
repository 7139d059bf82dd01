#include "runtime/call.h"

#include "base/crypto.h"
#include "base/json.h"
#include "runtime/reasons.h"

namespace labport::runtime {
namespace {

bool declares(const json::object& capabilities, std::string_view capability) {
  const json::object* declared = object_at(capabilities, capability);
  if (declared == nullptr) return false;
  // An empty elicitation capability means forms; one that names only `url` does not.
  return capability != "elicitation" || declared->contains("form") || !declared->contains("url");
}

}  // namespace

Call::Call(Caller caller, Work work, json::object client_capabilities, json::object answered)
    : caller_(std::move(caller)),
      work_(std::move(work)),
      client_capabilities_(std::move(client_capabilities)),
      answered_(std::move(answered)) {
  work_.account = caller_.account();
}

std::string Call::answer_key(std::string_view key, const json::value& request) {
  return sha256(std::string(key) + to_text(request));
}

std::string Call::volunteered_key(std::string_view key) { return fmt::format("unasked:{}", key); }

Result<json::object> Call::ask(std::string_view key, std::string_view method, json::object params) {
  if (const json::object* answer = object_at(answered_, volunteered_key(key))) return *answer;
  return put_question(key, method, std::move(params));
}

Result<json::object> Call::put_question(std::string_view key, std::string_view method,
                                        json::object params) {
  const std::string_view capability = method.substr(0, method.find('/'));
  if (!declares(client_capabilities_, capability)) {
    auto error = fail(kCannotAsk, "This call needs {}, which the client lacks.", capability);
    error.error().context["requiredCapabilities"] = json::object{{capability, json::object()}};
    return error;
  }
  json::value request = json::object{{"method", method}, {"params", std::move(params)}};
  if (const json::object* answer = object_at(answered_, answer_key(key, request))) return *answer;
  questions_[key] = std::move(request);
  return fail(kInputRequired, "This call needs an answer from the client.");
}

bool Call::can_confirm() const { return declares(client_capabilities_, "elicitation"); }

Result<void> Call::confirm(std::string_view question) {
  const json::object box{{"type", "boolean"}, {"title", "Go ahead"}, {"default", false}};
  const json::object form{{"type", "object"},
                          {"properties", json::object{{"confirm", box}}},
                          {"required", json::array{"confirm"}}};
  const json::object answer = TRY(put_question("confirm", "elicitation/create",
                                               {{"message", question}, {"requestedSchema", form}}));
  const json::object* content = object_at(answer, "content");
  const json::value* confirmed = content != nullptr ? content->if_contains("confirm") : nullptr;
  if (string_at(answer, "action") == "accept" && confirmed != nullptr && *confirmed == true) {
    return {};
  }
  return fail(kUserDeclined, "The user did not confirm.");
}

}  // namespace labport::runtime
