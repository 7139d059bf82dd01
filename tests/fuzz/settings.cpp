// Any bytes as a .env file and as labport.toml: each value has its place, and is parsed or refused.
#include "app/settings/config_file.h"
#include "app/settings/table.h"
#include "app/settings/variables.h"
#include "fuzz/target.h"

namespace labport::fuzz {

void try_input(std::string_view input) {
  const auto read = take_choice(input) % 2 == 0 ? app::read_env_file : app::read_config_file;
  write_file(scratch() / "input", input);
  app::GivenValues given;
  if (!accepted(read(scratch() / "input", app::Origin::found_file, given))) return;
  for (const app::GivenValue& value : given.all()) {
    require(value.place.line <= input.size(), "a value's line is in the file");
  }
  std::vector<std::string> warnings = ignored_variables(given);
  // Their parsers would look at whatever path the input names.
  given.erase_if([](const app::GivenValue& value) {
    return value.name == "LABPORT_CA_FILE" || app::kProjectOption.names(value);
  });
  app::Settings settings;
  std::ignore = accepted(apply_values(given, settings_table(settings), warnings));
}

}  // namespace labport::fuzz
