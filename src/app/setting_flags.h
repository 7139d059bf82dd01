#pragma once

#include <CLI/CLI.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/settings/given_values.h"

namespace labport::app {

// Adds the flags that are settings to commands, and collects what the parser reads into them. It
// must outlive the parsing.
class SettingFlags {
 public:
  // Every source, --output-dir, --config and --env-file.
  void add_sources(CLI::App& command);

  void add_root(CLI::App& command);
  void add_catalogues(CLI::App& command);
  void add_pushed_catalogue(CLI::App& command, std::string& id);
  void add_catalogue_config(CLI::App& command);
  void add_brapi(CLI::App& command);
  void add_output(CLI::App& command);
  void add_tools(CLI::App& command);
  void add_http(CLI::App& command);
  void add_public(CLI::App& command);
  void add_env_file(CLI::App& command);

  // After parsing. Fails if a flag that takes ID=VALUE has something else.
  [[nodiscard]] Result<GivenValues> values() const;

 private:
  CLI::Option* add_single(CLI::App& command, std::string_view flag, const std::string& type,
                          const std::string& help);
  CLI::Option* add_repeated(CLI::App& command, std::string_view flag, const std::string& type,
                            const std::string& help);
  CLI::Option* add_switch(CLI::App& command, std::string_view flag, const std::string& help);

  // Both by flag.
  std::map<std::string_view, std::optional<std::string>> single_;
  std::map<std::string_view, std::vector<std::string>> repeated_;
};

}  // namespace labport::app
