#include "app/output_directory.h"

#include <algorithm>
#include <array>

#include "base/atomic_file.h"
#include "base/text.h"
#include "mzml/run_repository.h"
#include "project/folder.h"
#include "tools/common/export_folders.h"

namespace labport::app {
namespace {

// labport's own, and those in which MCP hosts keep its variables, passwords among them.
bool has_settings_name(const fs::path& path) {
  constexpr std::array kNames{"labport.toml",
                              "mcp.json",
                              "mcp_config.json",
                              "mcp_settings.json",
                              "cline_mcp_settings.json",
                              "claude_desktop_config.json"};
  return std::ranges::contains(kNames, to_lower(path.filename().native()));
}

// A stdio server may share the output directory, and its user's exports lie at the top of that,
// under any name. They are never runs. If the directory holds the data too, only those with a
// generated name can be told from data.
bool is_local_export(const fs::path& path, const fs::path& output, const fs::path& root) {
  if (path.parent_path() != output) return false;
  if (output == root) return path.extension() == ".jsonl" && is_random_id(path.stem().native());
  std::error_code ignored;
  return !mzml::has_mzml_suffix(path.native()) && !fs::is_directory(path, ignored);
}

}  // namespace

Result<std::optional<fs::path>> output_directory(const Settings& settings) {
  if (!settings.output_directory) return std::nullopt;
  return existing_directory(*settings.output_directory);
}

Result<std::optional<fs::path>> dataframe_export_directory(const Settings& settings) {
  const std::optional<std::string>& given =
      settings.output_directory ? settings.output_directory : settings.workspace.export_directory;
  if (!given || settings.http) return std::nullopt;
  return existing_directory(*given);
}

void remove_abandoned_exports(const Settings& settings) {
  const auto directory = output_directory(settings).value_or(std::nullopt).or_else([&] {
    return dataframe_export_directory(settings).value_or(std::nullopt);
  });
  if (!directory) return;
  AtomicFile::remove_abandoned(*directory);
  std::error_code error;
  for (fs::directory_iterator entry(*directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (tools::is_owner_export_folder(*directory, entry->path())) {
      AtomicFile::remove_abandoned(entry->path());
    }
  }
}

Result<DataRoot> open_data_root(const Settings& settings) {
  const fs::path root = TRY(existing_directory(settings.data_directory.value_or("")));
  const std::optional<fs::path> output = TRY(output_directory(settings));
  std::error_code absent;
  const fs::path cache = fs::weakly_canonical(cache::default_directory().value_or(""), absent);
  return DataRoot::at(root, [root, output, cache, settings_files = settings.settings_files,
                             is_shared = settings.http.has_value()](const fs::path& path) {
    if (path == cache || has_settings_name(path) || std::ranges::contains(settings_files, path) ||
        tools::is_marked_export_folder(path) || project::is_project_storage(path))
      return true;
    if (!output) return false;
    return tools::is_owner_export_folder(*output, path) ||
           (is_shared && is_local_export(path, *output, root));
  });
}

}  // namespace labport::app
