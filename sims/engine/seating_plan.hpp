// Finds the seat at an address, and warms its memory before its message arrives.
#pragma once

#include <array>
#include <vector>

#include "actors/role.hpp"
#include "market/values/prefetch.hpp"

namespace gridmarket::sims {

class Seat;

/// Roles take turns at random, so a large run mostly waits for memory unless it asks ahead.
class SeatingPlan {
 public:
  void add(Seat& seat);

  /// Null if nobody sits there.
  Seat* find(Address address) const { return place_of(address).seat; }

  /// Fetches what a role needs to answer a question.
  [[gnu::always_inline]] void warm(Address address) const { fetch<64, 256, 64>(place_of(address)); }
  /// Fetches what it needs to act.
  [[gnu::always_inline]] void warm_fully(Address address) const {
    fetch<256, 2048, 768>(place_of(address));
  }

 private:
  struct Place {
    Seat* seat = nullptr;
    const void* role = nullptr;
    Annexes annexes{};
  };

  static const Place kVacant;

  const Place& place_of(Address address) const {
    const std::vector<Place>& places = by_role_[static_cast<std::size_t>(address.role)];
    const auto party = static_cast<std::size_t>(address.party);
    return party < places.size() ? places[party] : kVacant;
  }

  template <std::size_t OfSeat, std::size_t OfRole, std::size_t OfAnnex>
  [[gnu::always_inline]] static void fetch(const Place& place) {
    prefetch_bytes<OfSeat>(place.seat);
    prefetch_bytes<OfRole>(place.role);
    prefetch_bytes<OfAnnex>(place.annexes[0]);
    prefetch_bytes<1>(place.annexes[1]);
  }

  std::array<std::vector<Place>, kRoleKinds> by_role_;
};

}  // namespace gridmarket::sims
