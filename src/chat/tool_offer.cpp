#include "chat/tool_offer.h"

#include "base/args.h"
#include "base/json.h"
#include "base/text.h"
#include "runtime/reasons.h"

namespace labport::chat {
namespace {

// The ways into each source come before its depths.
constexpr auto kLikeliest = std::to_array<std::string_view>(
    {"dataframe_query", "dataframe_describe", "list_catalogues", "load_runs", "brapi_find_studies",
     "get_catalogue_fields", "brapi_load_plots", "list_files", "dataframe_plot", "analyze_trial",
     "analyze_survival", "summarize_run", "load_ion_chromatograms", "load_table"});

// A conversation shows progress and can be stopped, so it has no use for jobs. One would also run
// a tool out of sight of the check for consent.
bool is_job_tool(std::string_view name) { return name.ends_with("_job"); }

// One large bound breaks the grammar that llama.cpp makes of all the tools. They are checked here.
// NOLINTNEXTLINE(misc-no-recursion): the schemas are our own, and shallow.
void remove_size_bounds(json::object& schema) {
  for (const std::string_view key : {"maxItems", "maxLength", "minLength"}) schema.erase(key);
  if (object_at(schema, "items") != nullptr) remove_size_bounds(schema["items"].get_object());
  if (object_at(schema, "properties") == nullptr) return;
  for (auto& property : schema["properties"].get_object()) {
    remove_size_bounds(property.value().as_object());
  }
}

struct MoreToolsArgs {
  Arg<std::vector<std::string>> names{"The tools that you need.", {.min = 1}};
};

}  // namespace

ToolOffer::ToolOffer(const runtime::Registry& registry, const Protocol& protocol,
                     const Caller& caller)
    : registry_(registry), protocol_(protocol) {
  for (const runtime::Tool& tool : registry.tools()) {
    if (!is_job_tool(tool.info.name) && runtime::require_scopes(caller, tool.info.scopes)) {
      tools_.push_back(&tool);
    }
  }
  std::ranges::stable_sort(tools_, {}, [](const runtime::Tool* tool) {
    return std::ranges::find(kLikeliest, tool->info.name) - kLikeliest.begin();
  });
}

json::object ToolOffer::definition_of(const runtime::Tool& tool) const {
  json::object schema = tool.input_schema();
  remove_size_bounds(schema);
  // It skips the question to the user, which a model may not do.
  if (object_at(schema, "properties") != nullptr) schema["properties"].get_object().erase("force");
  return protocol_.tool(
      {.name = tool.info.name, .description = tool.info.description, .schema = std::move(schema)});
}

json::object ToolOffer::more_tools(std::span<const runtime::Tool* const> others) const {
  std::vector<std::string> names;
  for (const runtime::Tool* tool : others) names.push_back(tool->info.name);
  return protocol_.tool({.name = std::string(kMoreTools),
                         .description = "Get more tools, to call next: " + join(names, ", "),
                         .schema = args_schema(MoreToolsArgs())});
}

json::array ToolOffer::tools(std::span<const std::string> wanted, std::size_t max_bytes) const {
  const auto rank_of = [&](const runtime::Tool* tool) {
    if (tool->info.name == kLikeliest.front()) return std::ptrdiff_t{-1};
    return std::ranges::find(wanted, tool->info.name) - wanted.begin();
  };
  std::vector<const runtime::Tool*> ranked = tools_;
  std::ranges::stable_sort(ranked, {}, rank_of);

  json::array shown;
  std::vector<const runtime::Tool*> others;
  std::size_t bytes = to_text(more_tools(tools_)).size() + 2;
  for (const runtime::Tool* tool : ranked) {
    const std::ptrdiff_t rank = rank_of(tool);
    const bool is_wanted = rank < std::ssize(wanted);
    json::object definition = definition_of(*tool);
    const std::size_t size = to_text(definition).size() + 1;
    if ((is_wanted && rank <= 0) ||
        bytes + size <= (is_wanted ? max_bytes : std::min(max_bytes, kFirstOfferBytes))) {
      shown.push_back(std::move(definition));
      bytes += size;
    } else {
      others.push_back(tool);
    }
  }
  if (!others.empty()) shown.push_back(more_tools(others));
  return shown;
}

Result<const runtime::Tool*> ToolOffer::find(std::string_view name) const {
  const runtime::Tool* tool = TRY(registry_.find_tool(name));
  if (!is_job_tool(tool->info.name)) return tool;
  return fail(runtime::kUnknownTool, "There are no jobs in a conversation. Call the tool itself.");
}

Result<std::vector<std::string>> ToolOffer::names_asked_for(const json::object& arguments) const {
  std::vector<std::string> names = *TRY(read_args<MoreToolsArgs>(arguments)).names;
  for (std::string& name : names) name = TRY(find(name))->info.name;
  return names;
}

}  // namespace labport::chat
