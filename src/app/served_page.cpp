#include "app/served_page.h"

#include "brapi/connection/aliases.h"
#include "tools/common/transaction.h"
#include "web/reasons.h"

namespace labport::app {
namespace {

// load_table with one more argument, `upload`, whose folder takes the place of the data root. The
// lineage does not have it, so a replay looks for a file of the same name in its own data root.
runtime::Tool upload_loader(tools::WorkspaceTools& shared, web::Transfers& transfers) {
  runtime::Tool tool = tools::load_table_tool(shared);
  tool.bind = [&, plain = tool.bind](const json::value& given) -> Result<runtime::Invocation> {
    json::object arguments = given.is_object() ? given.get_object() : json::object();
    const std::string id(string_at(arguments, "upload").value_or(""));
    arguments.erase("upload");
    runtime::Invocation invocation = TRY(plain(arguments));
    invocation.run = [&, id, arguments](runtime::Call& call) -> Result<runtime::ToolOutput> {
      const web::Transfers::Folder folder = TRY(transfers.upload(call.caller().owner, id));
      const DataRoot root = TRY(DataRoot::at(folder->path()));
      tools::WorkspaceTools in_folder{.workspace = shared.workspace, .root = &root};
      return TRY(tools::load_table_tool(in_folder).bind(arguments)).run(call);
    };
    return invocation;
  };
  return tool;
}

// dataframe_export into a new download, whose id takes the place of `path` in the result.
runtime::Tool download_exporter(tools::WorkspaceTools& shared, web::Transfers& transfers) {
  runtime::Tool tool = tools::export_tool({.name = "dataframe_export"}, shared);
  tool.bind = [&, plain = tool.bind](const json::value& given) -> Result<runtime::Invocation> {
    runtime::Invocation invocation = TRY(plain(given));
    invocation.run = [&, run = invocation.run](runtime::Call& call) -> Result<runtime::ToolOutput> {
      const web::Transfers::Folder folder = TRY(transfers.new_folder());
      tools::transaction_of(shared.workspace, call).set_export_directory(folder->path());
      json::object result = TRY(run(call)).structured.value_or(json::object());
      const std::string name(string_at(result, "filename").value_or(""));
      TRY(transfers.add_download(call.caller().owner, folder, name));
      result.erase("path");
      result["id"] = folder->id();
      return runtime::tool_detail::structured_output(std::move(result), std::nullopt);
    };
    return invocation;
  };
  return tool;
}

runtime::Registry file_tools_of(Server& server, const Settings& settings,
                                web::Transfers& transfers) {
  runtime::Registry registry(settings.tools);
  registry.begin_toolsets({"workspace"});
  registry.add(upload_loader(server.workspace_tools(), transfers));
  registry.add(download_exporter(server.workspace_tools(), transfers));
  return registry;
}

// One alias for each server. `default` is kept only where the server has no other.
std::vector<std::string> database_aliases(const brapi::Settings& settings) {
  std::vector<std::string> aliases = brapi::configured_aliases(settings);
  const auto url_of = [&](const std::string& alias) {
    const auto target = brapi::resolve(settings, {.alias = alias});
    return target ? target->base.text : alias;
  };
  if (std::ranges::count(aliases, url_of("default"), url_of) > 1) std::erase(aliases, "default");
  return aliases;
}

web::PageSetup page_setup(Server& server, const Settings& settings,
                          const runtime::Registry& file_tools) {
  web::PageSetup setup{.settings = settings.page, .is_sample = settings.demo};
  for (const runtime::Tool& tool : server.registry().tools()) setup.tools.push_back(tool.info.name);
  if (!file_tools.has_tool("load_table")) setup.settings.upload_bytes = 0;
  if (const brapi::Settings* brapi = server.brapi_settings()) {
    setup.databases = database_aliases(*brapi);
  }
  return setup;
}

}  // namespace

ServedPage::ServedPage(Server& server, const Settings& settings,
                       const mcp::streamable_http::Settings& http)
    : transfers_(settings.page.upload_bytes),
      file_tools_(file_tools_of(server, settings, transfers_)),
      runner_(file_tools_, runtime::kResultBudgetBytes),
      ask_(server.assistant(), server.project()),
      page_(page_setup(server, settings, file_tools_), http, transfers_, runner_, ask_) {}

}  // namespace labport::app
