#include "sims/engine/seating_plan.hpp"

#include "sims/engine/seat.hpp"

namespace gridmarket::sims {

const SeatingPlan::Place SeatingPlan::kVacant;
const Message SeatingPlan::kAnyTimer;

void SeatingPlan::add(Seat& seat) {
  std::vector<Place>& places = by_role_[static_cast<std::size_t>(seat.address().role)];
  const auto party = static_cast<std::size_t>(seat.address().party);
  places.resize(std::max(places.size(), party + 1));
  places[party] = {&seat, &seat.role()};
}

}  // namespace gridmarket::sims
