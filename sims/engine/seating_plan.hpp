// Finds the seat at an address, and warms its memory before its message arrives.
#pragma once

#include <array>
#include <vector>

#include "actors/role.hpp"

namespace gridmarket::sims {

class Seat;

/// Roles take turns at random, so a large run mostly waits for memory unless it asks ahead. The
/// fetching is forced inline, because GCC deletes calls to a function that only prefetches.
class SeatingPlan {
 public:
  void add(Seat& seat);

  /// Null if nobody sits there.
  Seat* find(Address address) const { return place_of(address).seat; }

  /// Fetches what a role needs to answer a question.
  [[gnu::always_inline]] void warm(Address address) const { fetch<1, 3, 1>(place_of(address)); }
  /// Fetches what it needs to act.
  [[gnu::always_inline]] void warm_fully(Address address) const {
    fetch<4, 32, 12>(place_of(address));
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

  template <std::size_t Lines>
  [[gnu::always_inline]] static void fetch_lines(const void* start) {
    constexpr std::size_t kLine = 64;
#pragma GCC unroll 32
    for (std::size_t line = 0; line < Lines; ++line) {
      __builtin_prefetch(static_cast<const char*>(start) + line * kLine);
    }
  }

  template <std::size_t SeatLines, std::size_t RoleLines, std::size_t AnnexLines>
  [[gnu::always_inline]] static void fetch(const Place& place) {
    if (place.seat != nullptr) {
      fetch_lines<SeatLines>(place.seat);
      fetch_lines<RoleLines>(place.role);
      fetch_lines<AnnexLines>(place.annexes[0]);
      fetch_lines<1>(place.annexes[1]);
    }
  }

  std::array<std::vector<Place>, kRoleKinds> by_role_;
};

}  // namespace gridmarket::sims
