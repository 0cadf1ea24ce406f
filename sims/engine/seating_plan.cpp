#include "sims/engine/seating_plan.hpp"

#include "sims/engine/seat.hpp"

namespace gridmarket::sims {
namespace {

const Message kAnyTimer{Timer{}};

}  // namespace

void SeatingPlan::add(Seat& seat) {
  if (static_cast<std::size_t>(seat.address().party) >= parties_) {
    throw std::logic_error("the seating plan has too few parties");
  }
  places_[number_of(seat.address())] = {&seat, &seat.role()};
}

void SeatingPlan::expect_timer(Address owner) const {
  // A user's timer brings a task, which is work for its broker.
  if (owner.role == RoleKind::kUser) {
    place_of(owner).warm();
    owner = broker_of(owner.party);
  }
  const Place& place = place_of(owner);
  prefetch(place.seat);
  place.expect(kAnyTimer, {owner.party});
}

}  // namespace gridmarket::sims
