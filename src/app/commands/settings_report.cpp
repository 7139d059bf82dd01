#include "app/commands/commands.h"
#include "app/commands/terminal_output.h"

namespace labport::app {

void print_settings_files(const GivenValues& given) {
  for (const SettingsFile& file : given.files()) {
    fmt::print(stderr, "labport: read settings from {}\n", readable_text(file.path.c_str()));
  }
}

void print_warnings(const Settings& settings) { print_warnings(settings.warnings); }

}  // namespace labport::app
