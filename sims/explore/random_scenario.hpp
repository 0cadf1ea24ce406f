// A small random grid, with random policies, work and faults, as a scenario that checks itself.
#pragma once

#include <string>

#include "market/catalogue.hpp"

namespace gridmarket::sims {

/// In TOML. Each seed turns on only some features and faults, so that none always hides another.
std::string random_scenario(std::uint64_t seed, const Catalogue& catalogue);

}  // namespace gridmarket::sims
