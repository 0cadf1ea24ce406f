// The instruments and reservations of a random scenario.
#pragma once

#include "sims/explore/dice.hpp"
#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

/// `so_far` is what the dice have written until now, which tells whose the tasks are.
void write_random_bookings(Dice& dice, const Scenario& so_far);

}  // namespace gridmarket::sims
