#include "app/setting_flags.h"

#include "base/text.h"

namespace labport::app {

CLI::Option* SettingFlags::add_single(CLI::App& command, std::string_view flag,
                                      const std::string& type, const std::string& help) {
  return command.add_option(std::string(flag), single_[flag], help)->type_name(type);
}

CLI::Option* SettingFlags::add_repeated(CLI::App& command, std::string_view flag,
                                        const std::string& type, const std::string& help) {
  return command.add_option(std::string(flag), repeated_[flag], help)
      ->type_name(type)
      ->allow_extra_args(false);
}

CLI::Option* SettingFlags::add_switch(CLI::App& command, std::string_view flag,
                                      const std::string& help) {
  return command.add_flag_callback(
      std::string(flag), [this, flag] { single_[flag] = "true"; }, help);
}

void SettingFlags::add_sources(CLI::App& command) {
  CLI::Option* data =
      add_single(command, kDataOption.flag, "DIR", "The folder that holds the data");
  add_switch(command, kDemoOption.flag, "Use synthetic sample data")->excludes(data);
  add_catalogues(command);
  add_brapi(command);
  add_output(command);
  add_single(command, kProjectOption.flag, "DIR",
             "Where saved work is kept. Default: ~/.local/share/labport");
  add_single(command, "--config", "FILE",
             "The same settings as TOML. Default: ./labport.toml, if no source is named");
  add_env_file(command);
}

void SettingFlags::add_root(CLI::App& command) {
  add_single(command, "--root", "DIR", "The folder that holds the runs")->required();
}

void SettingFlags::add_catalogues(CLI::App& command) {
  add_repeated(command, kCatalogueOption.flag, "ID=SOURCE",
               "A file, a folder or opensearch+http://HOST:PORT/INDEX");
  add_catalogue_config(command);
  add_single(command, kArrangerOption.flag, "URL", "A running Arranger");
}

void SettingFlags::add_pushed_catalogue(CLI::App& command, std::string& id) {
  const auto store = [this, &id](const std::string& text) {
    id = text.substr(0, text.find('='));
    if (text.contains('=')) repeated_[kCatalogueOption.flag] = {text};
  };
  command
      .add_option_function<std::string>(
          "catalogue", store, "A local file or folder, or just the ID of one in labport.toml")
      ->type_name("ID[=PATH]")
      ->required();
  add_single(command, "--config", "FILE",
             "The settings that have that ID. Default: ./labport.toml");
}

void SettingFlags::add_catalogue_config(CLI::App& command) {
  add_repeated(command, kCatalogueConfigOption.flag, "ID=DIR",
               "A catalogue's Arranger config folder");
}

void SettingFlags::add_brapi(CLI::App& command) {
  add_repeated(command, kBrapiOption.flag, "[ALIAS=URL]",
               "Turns the BrAPI tools on, and names a server")
      ->expected(0, 1)
      ->allow_extra_args(false)
      ->take_all();
}

void SettingFlags::add_output(CLI::App& command) {
  add_single(command, kOutputOption.flag, "DIR", "Turns exports on, into this folder");
}

void SettingFlags::add_tools(CLI::App& command) {
  add_repeated(command, kToolsOption.flag, "LIST",
               "Only these toolsets (mzml, catalogue, brapi, workspace, analysis) or tools, with "
               "commas between");
}

void SettingFlags::add_http(CLI::App& command) {
  add_single(command, kHttpOption.flag, "[HOST:]PORT",
             "Serve over HTTP; on loopback unless HOST is given");
}

void SettingFlags::add_public(CLI::App& command) {
  add_switch(command, "--public", "Let other machines read all the data without signing in");
}

void SettingFlags::add_env_file(CLI::App& command) {
  add_single(command, "--env-file", "FILE", "Variables, one NAME=value a line");
}

Result<GivenValues> SettingFlags::values() const {
  GivenValues given;
  for (const auto& [flag, text] : single_) {
    if (text) given.add({.name = std::string(flag), .text = *text});
  }
  for (const auto& [flag, texts] : repeated_) {
    const GivenValue bare{.name = std::string(flag)};
    if (flag == kToolsOption.flag) {
      if (!texts.empty()) given.add({.name = bare.name, .text = join(texts, ",")});
      continue;
    }
    for (const std::string& text : texts) {
      const std::size_t equals = text.find('=');
      if (text.empty() && flag == kBrapiOption.flag) {
        given.add(bare);
      } else if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
        // The text is not repeated, as it may be a URL with a password in it.
        return bare.invalid(flag == kBrapiOption.flag ? "takes ALIAS=URL." : "takes ID=SOURCE.");
      } else {
        given.add(
            {.name = bare.name, .id = text.substr(0, equals), .text = text.substr(equals + 1)});
      }
    }
  }
  return given;
}

}  // namespace labport::app
