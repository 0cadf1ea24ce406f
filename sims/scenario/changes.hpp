// Writes the command line's changes into a scenario's settings, before they are read.
#pragma once

#include "formats/settings/setting.hpp"
#include "sims/scenario/load.hpp"

namespace gridmarket::sims {

/// Returns notices of what the file set and the changes dropped. Throws InputError.
std::vector<std::string> apply_changes(formats::Setting& document, const Changes& changes);

}  // namespace gridmarket::sims
