// The roles that a scenario calls for.
#pragma once

#include "sims/engine/seat.hpp"

namespace gridmarket::sims {

/// In the order in which they start.
std::vector<std::unique_ptr<Seat>> cast_roles(World& world, const Catalogue& catalogue);

}  // namespace gridmarket::sims
