#include "mcp/methods.h"

#include <algorithm>
#include <array>

#include "base/base64.h"
#include "base/json.h"
#include "base/reasons.h"
#include "base/text.h"
#include "mcp/tasks.h"
#include "runtime/reasons.h"

namespace labport::mcp {
namespace {

// Every list fits one page, so no cursor can be ours.
Result<json::object> whole_list(const Request& request, std::string_view key, json::array items) {
  if (!string_at(request.params, "cursor").value_or("").empty()) {
    return fail(kInvalidArguments, "This list has one page; send no cursor.");
  }
  return json::object{{key, std::move(items)}};
}

json::object describe_tool(const runtime::Tool& tool, const Client& client) {
  const runtime::Effect effect = tool.info.effect;
  json::object described{{"name", tool.info.name},
                         {"description", tool.info.description},
                         {"inputSchema", tool.input_schema()}};
  if (tool.output_schema && client.revision >= kFirstStructuredRevision) {
    described["outputSchema"] = tool.output_schema();
  }
  described["annotations"] =
      json::object{{"readOnlyHint", effect == runtime::Effect::read_only},
                   {"destructiveHint", effect == runtime::Effect::destructive},
                   {"idempotentHint", effect != runtime::Effect::creates},
                   {"openWorldHint", tool.info.open_world}};
  return described;
}

std::vector<const AppView*> offered_views(const MethodContext& context) {
  std::vector<const AppView*> offered;
  if (!declares_apps(context.request.client.capabilities)) return offered;
  for (const AppView& view : context.views) {
    if (!view.needs_confirmations || !context.call.can_confirm()) offered.push_back(&view);
  }
  return offered;
}

Result<json::object> list_tools(MethodContext& context) {
  const std::vector<const AppView*> views = offered_views(context);
  json::array tools;
  for (const runtime::Tool& tool : context.registry.tools()) {
    json::object described = describe_tool(tool, context.request.client);
    const auto view = std::ranges::find(views, tool.info.name, &AppView::tool);
    if (view != views.end()) described["_meta"] = tool_meta_of(**view);
    tools.emplace_back(std::move(described));
  }
  return whole_list(context.request, "tools", std::move(tools));
}

Result<runtime::CheckedCall> check_call(MethodContext& context) {
  const json::object& params = context.request.params;
  const std::string_view name = TRY(required_string(params, "name"));
  context.tool = TRY(context.registry.find_tool(name));
  const json::value none = json::object();
  const json::value& given = member(params, "arguments");
  return runtime::ToolRunner::check(*context.tool, given.is_null() ? none : given,
                                    context.call.caller());
}

Result<json::object> call_tool(MethodContext& context) {
  const Result<runtime::CheckedCall> checked = check_call(context);
  if (!checked) {
    const runtime::Tool* tool = context.tool;
    context.runner.record_refusal(tool != nullptr ? &tool->info : nullptr, checked.error(),
                                  context.call);
    if (tool == nullptr) return std::unexpected(checked.error());
    return conclude_call(context, std::unexpected(checked.error()));
  }
  // Answers from an earlier round belong to a run in the foreground.
  if (suits_task(context, *context.tool) && !context.request.params.contains("requestState")) {
    if (auto result = TRY(run_as_task(context, *checked))) return *std::move(result);
  }
  return conclude_call(context, context.runner.run(*checked, context.call));
}

json::array describe_resources(const runtime::Registry& registry, bool templates) {
  json::array described;
  for (const runtime::Resource& resource : registry.resources()) {
    if (resource.is_template() != templates) continue;
    described.emplace_back(json::object{{templates ? "uriTemplate" : "uri", resource.uri},
                                        {"name", resource.name},
                                        {"description", resource.description},
                                        {"mimeType", resource.mime_type}});
  }
  return described;
}

Result<json::object> list_resources(MethodContext& context) {
  json::array resources = describe_resources(context.registry, false);
  for (const AppView* view : offered_views(context))
    resources.emplace_back(resource_entry_of(*view));
  return whole_list(context.request, "resources", std::move(resources));
}

Result<json::object> list_templates(MethodContext& context) {
  return whole_list(context.request, "resourceTemplates",
                    describe_resources(context.registry, true));
}

Result<json::object> resource_content(MethodContext& context, std::string_view uri) {
  for (const AppView* view : offered_views(context)) {
    if (view->uri() == uri) return resource_content_of(*view);
  }
  const auto [resource, values] = TRY(context.registry.find_resource(uri));
  const std::string body = TRY(resource->read(values, context.call));
  json::object content{{"uri", uri}, {"mimeType", resource->mime_type}};
  content[resource->binary ? "blob" : "text"] = resource->binary ? to_base64(body) : body;
  return content;
}

Result<json::object> read_resource(MethodContext& context) {
  const std::string_view uri = TRY(required_string(context.request.params, "uri"));
  json::array contents;
  contents.emplace_back(TRY(resource_content(context, uri)));
  return json::object{{"contents", std::move(contents)}};
}

Result<json::object> list_prompts(MethodContext& context) {
  json::array prompts;
  for (const runtime::Prompt& prompt : context.registry.prompts()) {
    prompts.emplace_back(json::object{{"name", prompt.name},
                                      {"description", prompt.description},
                                      {"arguments", to_json(prompt.arguments)}});
  }
  return whole_list(context.request, "prompts", std::move(prompts));
}

Result<runtime::NamedValues> prompt_values(const runtime::Prompt& prompt,
                                           const json::object& params) {
  std::vector<std::string> names;
  names.reserve(prompt.arguments.size());
  for (const runtime::PromptArgument& argument : prompt.arguments) names.push_back(argument.name);
  runtime::NamedValues values;
  if (const json::object* given = object_at(params, "arguments")) {
    for (const auto& member : *given) {
      const std::string_view name = member.key();
      const json::value& value = member.value();
      if (!std::ranges::contains(names, name)) {
        return fail(kInvalidArguments, "Unknown argument {}.{}", quote(name),
                    did_you_mean(name, names));
      }
      if (value.is_null() || value == "") continue;
      values.emplace(name, scalar_text(value));
    }
  }
  for (const runtime::PromptArgument& argument : prompt.arguments) {
    if (argument.required && !values.contains(argument.name)) {
      return fail(kInvalidArguments, "{} is required. {}", argument.name, argument.description);
    }
  }
  return values;
}

Result<json::object> get_prompt(MethodContext& context) {
  const std::string_view name = TRY(required_string(context.request.params, "name"));
  const runtime::Prompt* prompt = TRY(context.registry.find_prompt(name));
  const runtime::NamedValues values = TRY(prompt_values(*prompt, context.request.params));
  const runtime::Content content = TRY(prompt->render(values, context.call));
  json::array messages;
  for (const json::value& block : content.blocks) {
    messages.emplace_back(json::object{{"role", "user"}, {"content", block}});
  }
  return json::object{{"description", prompt->description}, {"messages", std::move(messages)}};
}

Result<const runtime::Completer*> find_completer(const runtime::Registry& registry,
                                                 const json::object& reference) {
  if (string_at(reference, "type") == "ref/prompt") {
    const std::string_view name = TRY(required_string(reference, "name"));
    return &TRY(registry.find_prompt(name))->complete;
  }
  // A template's own text matches it.
  const std::string_view uri = TRY(required_string(reference, "uri"));
  return &TRY(registry.find_resource(uri)).resource->complete;
}

Result<json::object> complete(MethodContext& context) {
  constexpr std::size_t kMostValues = 100;
  const json::object* reference = object_at(context.request.params, "ref");
  const json::object* argument = object_at(context.request.params, "argument");
  if (reference == nullptr || argument == nullptr) {
    return fail(kInvalidArguments, "The request needs the objects \"ref\" and \"argument\".");
  }
  const std::string_view name = TRY(required_string(*argument, "name"));
  const std::string_view prefix = TRY(required_string(*argument, "value"));
  const runtime::Completer& completer = *TRY(find_completer(context.registry, *reference));
  std::vector<std::string> values;
  if (completer) values = completer(name, prefix, context.call.caller());
  const std::size_t total = values.size();
  values.resize(std::min(total, kMostValues));
  return json::object{{"completion", json::object{{"values", to_json(values)},
                                                  {"total", total},
                                                  {"hasMore", total > kMostValues}}}};
}

constexpr std::array kMethods{
    Method{.name = "tools/call", .serve = call_tool, .runs_handler = true},
    Method{.name = "tools/list", .serve = list_tools, .cacheable = true},
    Method{.name = "resources/list", .serve = list_resources, .cacheable = true},
    Method{.name = "resources/templates/list", .serve = list_templates, .cacheable = true},
    Method{
        .name = "resources/read", .serve = read_resource, .runs_handler = true, .cacheable = true},
    Method{.name = "prompts/list", .serve = list_prompts, .cacheable = true},
    Method{.name = "prompts/get", .serve = get_prompt, .runs_handler = true},
    Method{.name = "completion/complete", .serve = complete, .runs_handler = true},
    // These never wait, so they are answered even while all the caller's threads are taken.
    Method{.name = "tasks/get", .serve = get_task, .for_tasks = true},
    Method{.name = "tasks/update", .serve = update_task, .for_tasks = true},
    Method{.name = "tasks/cancel", .serve = cancel_task, .for_tasks = true},
};

}  // namespace

const Method* find_method(std::string_view name) {
  const auto* method = std::ranges::find(kMethods, name, &Method::name);
  return method != kMethods.end() ? method : nullptr;
}

json::object describe_server(const runtime::Registry& registry, bool with_tasks) {
  json::object capabilities{{"tools", json::object{{"listChanged", false}}},
                            {"resources", json::object{{"listChanged", false}}},
                            {"prompts", json::object{{"listChanged", false}}},
                            {"completions", json::object()},
                            {"logging", json::object()}};
  if (with_tasks) capabilities["extensions"] = json::object{{kTasksExtension, json::object()}};
  return {{"capabilities", std::move(capabilities)}, {"instructions", registry.instructions()}};
}

json::object tool_result(Result<runtime::ToolOutput> output, const Client& client) {
  const bool failed = !output;
  if (failed) {
    const Error error = std::move(output).error();
    output = runtime::ToolOutput{.structured = json::object{{"error", error_envelope(error)}}};
    output->content.add_text(error_text(error));
  }
  // It has room for what the modern era adds, and the output's storage, so that nothing is copied.
  json::object result(5, output->content.blocks.storage());
  result["content"] = std::move(output->content.blocks);
  if (auto& structured = output->structured;
      structured && client.revision >= kFirstStructuredRevision) {
    result["structuredContent"] = *std::move(structured);
  }
  result["isError"] = failed;
  return result;
}

Result<json::object> conclude_call(MethodContext& context, Result<runtime::ToolOutput> output) {
  if (!output) {
    const Error& error = output.error();
    if (error.is(runtime::kInputRequired) || error.is(runtime::kInsufficientScope) ||
        (error.is(runtime::kCannotAsk) && context.request.client.modern())) {
      return std::unexpected(std::move(output).error());
    }
  }
  return tool_result(std::move(output), context.request.client);
}

Result<std::string_view> required_string(const json::object& params, std::string_view key) {
  if (const auto value = string_at(params, key)) return *value;
  return fail(kInvalidArguments, "The request needs the string parameter {}.", quote(key));
}

}  // namespace labport::mcp
