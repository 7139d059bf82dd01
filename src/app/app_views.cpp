#include "app/app_views.h"

#include <algorithm>

#include "web/page_files.h"

namespace labport::app {

std::vector<mcp::AppView> app_views(const runtime::Registry& registry, const Settings& settings) {
  std::vector<mcp::AppView> views;
  if (settings.profile != ToolProfile::everything) return views;

  const auto is_offered = [&](std::string_view name) {
    return std::ranges::any_of(registry.tools(),
                               [&](const runtime::Tool& tool) { return tool.info.name == name; });
  };
  // ui/src/apps/views.tsx has a view for each tool. It calls `used`, which --tools may leave out.
  const auto add = [&](std::string_view tool, std::initializer_list<std::string_view> used,
                       bool needs_confirmations = false) {
    if (!is_offered(tool) || !std::ranges::all_of(used, is_offered)) return;
    views.push_back({.tool = std::string(tool),
                     .needs_confirmations = needs_confirmations,
                     .document = [tool] { return web::app_document(tool); }});
  };
  add("dataframe_query", {});
  add("dataframe_plot", {"dataframe_query"});
  add("get_spectrum", {});
  add("get_chromatogram", {});
  for (const auto* loader : {"load_chromatograms", "load_ion_chromatograms", "brapi_load_plots"}) {
    add(loader, {"dataframe_query", "dataframe_describe"});
  }
  const CatalogueSettings& catalogues = settings.catalogues;
  add("execute_query", {"get_catalogue_fields", "build_sqon", "suggest_values"},
      catalogues.confirmation == tools::Confirmation::always ||
          (catalogues.confirmation == tools::Confirmation::arranger &&
           catalogues.sources.arranger));
  return views;
}

}  // namespace labport::app
