#include "chat/tool_calls.h"

#include <thread>

#include "base/json.h"
#include "base/text.h"
#include "chat/consent.h"
#include "chat/reasons.h"
#include "chat/results.h"
#include "chat/secrets.h"
#include "runtime/reasons.h"

namespace labport::chat {
namespace {

// Work that stops when another does, or at a deadline.
class TimedWork {
 public:
  TimedWork(const Work& outer, Deadline deadline)
      : work_(outer),
        follow_(outer.stop, [this] { stop_.request_stop(); }),
        timer_([this, deadline](const std::stop_token& ended) {
          const auto left =
              std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
          if (Work{.stop = ended}.pause(left)) stop_.request_stop();
        }) {
    work_.stop = stop_.get_token();
  }

  [[nodiscard]] const Work& work() const { return work_; }

 private:
  std::stop_source stop_;
  Work work_;
  std::stop_callback<std::function<void()>> follow_;
  std::jthread timer_;
};

Result<json::object> parsed_arguments(const std::string& text) {
  if (trim(text).empty()) return json::object();
  Result<json::value> parsed = parse_json(text);
  // Some models encode them twice.
  if (parsed && parsed->is_string()) parsed = parse_json(std::string(parsed->get_string()));
  if (parsed && parsed->is_null()) return json::object();
  if (parsed && parsed->is_object()) return std::move(parsed->get_object());
  return fail(kInvalidJson, "The arguments were not one JSON object, so nothing was run.");
}

void note_wanted(Conversation& conversation, const std::string& tool) {
  std::erase(conversation.wanted_tools, tool);
  conversation.wanted_tools.insert(conversation.wanted_tools.begin(), tool);
}

void keep_output(MadeCall& call, const runtime::ToolOutput& output) {
  json::object result = output.structured.value_or(json::object());
  for (const json::value& block : output.content.blocks) {
    if (text_in(block, {"mimeType"}) == "image/png") call.png = text_in(block, {"data"});
    if (!output.structured && text_in(block, {"type"}) == "text") {
      result["text"] =
          std::string(string_at(result, "text").value_or("")).append(text_in(block, {"text"}));
    }
  }
  call.warnings = warnings_in(call.tool, result);
  call.result = shortened(result, runtime::kResultBudgetBytes).result;
}

}  // namespace

MadeCall unmade_call(const AskedCall& asked, const Error& why) {
  return {.id = asked.id,
          .tool = asked.tool,
          .arguments = parsed_arguments(asked.arguments).value_or(json::object()),
          .error = Failure::of(why)};
}

Result<void> ToolCalls::ask_person(const std::string& question) {
  if (!listener.consent) return fail(kConsentNeeded, "Nobody is here to answer: {}", question);
  const Deadline began = Deadline::clock::now();
  const bool agrees = listener.consent(question);
  deadline += Deadline::clock::now() - began;
  TRY(work.check());
  if (!agrees) return fail(runtime::kUserDeclined, "The user said no to: {}", question);
  return {};
}

Result<runtime::ToolOutput> ToolCalls::run_with_answers(const runtime::CheckedCall& checked) {
  json::object capabilities;
  if (listener.consent) capabilities["elicitation"] = json::object();
  for (json::object answered;;) {
    std::optional<TimedWork> timed(std::in_place, work, deadline);
    runtime::Call call(caller, timed->work(), capabilities, answered);
    Result<runtime::ToolOutput> output = runner.run(checked, call);
    timed.reset();
    if (!output &&
        (output.error().is(runtime::kCannotAsk) || output.error().is(runtime::kUserDeclined))) {
      return fail(kConsentNeeded, "Nobody is here to allow {}.", checked.tool().name);
    }
    const json::value& request = member(call.questions(), "confirm");
    if (output || request.is_null()) return output;
    TRY(ask_person(std::string(text_in(request, {"params", "message"}))));
    answered[runtime::Call::answer_key("confirm", request)] =
        json::object{{"action", "accept"}, {"content", json::object{{"confirm", true}}}};
  }
}

Result<void> ToolCalls::run(MadeCall& call, Conversation& conversation) {
  if (call.tool == kMoreTools) {
    const std::vector<std::string> names = TRY(offer.names_asked_for(call.arguments));
    for (const std::string& name : names | std::views::reverse) note_wanted(conversation, name);
    call.result["added"] = json::array(names.begin(), names.end());
    return {};
  }
  const runtime::Tool& tool = *TRY(offer.find(call.tool));
  note_wanted(conversation, tool.info.name);
  // With it a tool would write unasked, on the model's word that the user has agreed.
  call.arguments.erase("force");
  const runtime::CheckedCall checked =
      TRY(runtime::ToolRunner::check(tool, call.arguments, caller));
  const json::object as_read = TRY(tool.bind(call.arguments)).arguments();
  if (member(as_read, "force") == true)
    return fail(kConsentNeeded, "A model may not force a write.");
  if (const auto question = consent_question(tool.info, as_read, settings))
    TRY(ask_person(*question));
  keep_output(call, TRY(run_with_answers(checked)));
  return {};
}

MadeCall ToolCalls::make(const AskedCall& asked, Conversation& conversation) {
  const Result<json::object> arguments = parsed_arguments(asked.arguments);
  MadeCall call{
      .id = asked.id, .tool = asked.tool, .arguments = arguments.value_or(json::object())};
  Secrets secrets(conversation);
  secrets.add_from(call.arguments);
  if (listener.on_call_begun) listener.on_call_begun(secrets.masked(call));
  const Result<void> outcome =
      arguments.and_then([&](const json::object& /*parsed*/) { return run(call, conversation); });
  call.ok = outcome.has_value();
  if (!outcome) call.error = Failure::of(outcome.error());
  if (listener.on_call_ended) listener.on_call_ended(secrets.masked(call));
  return call;
}

}  // namespace labport::chat
