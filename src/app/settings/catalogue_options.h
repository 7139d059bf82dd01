// The options of a catalogue that is a table in labport.toml: those of `load_table`, and `nested`.
#pragma once

#include "app/settings/given_values.h"
#include "catalogue/embedded/local_files.h"

namespace labport::app {

// Fails with `invalid_setting`, naming the option.
[[nodiscard]] Result<void> apply_catalogue_options(const GivenValue& entry,
                                                   catalogue::LocalSource& source);

}  // namespace labport::app
