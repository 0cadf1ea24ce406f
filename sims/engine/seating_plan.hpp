// Finds the seat at an address, and warms its memory before its message arrives.
#pragma once

#include <array>
#include <vector>

#include "actors/role.hpp"
#include "market/values/prefetch.hpp"

namespace gridmarket::sims {

class Seat;

/// Roles take turns at random, so a large run mostly waits for memory unless it asks ahead. As a
/// message draws near, this fetches its place in the plan, then the start of its seat and its role,
/// and then whatever the role says that it will need.
class SeatingPlan {
 public:
  void add(Seat& seat);

  /// Null if nobody sits there.
  Seat* find(Address address) const { return place_of(address).seat; }

  [[gnu::always_inline]] void posted(Address to, bool soon) const {
    if (soon) {
      on_its_way(to);
    } else {
      prefetch_bytes<1>(&place_of(to));
    }
  }

  [[gnu::always_inline]] void on_its_way(Address to) const {
    const Place& place = place_of(to);
    prefetch_bytes<1>(place.seat);
    prefetch_bytes<kRoleHead>(place.role);
  }

  void at_the_door(const Envelope& envelope) const {
    if (const Role* role = place_of(envelope.to).role) {
      role->expect(envelope.message, envelope.from);
    }
  }

  /// A user's timer brings a task, which is work for its broker.
  [[gnu::always_inline]] void expect_timer(Address owner) const {
    if (owner.role == RoleKind::kUser) {
      on_its_way(owner);
      owner = broker_of(owner.party);
    }
    if (const Place& place = place_of(owner); place.role != nullptr) {
      prefetch_bytes<kSeatHead>(place.seat);
      place.role->expect(kAnyTimer, {owner.party});
    }
  }

 private:
  static constexpr std::size_t kSeatHead = 192;
  static constexpr std::size_t kRoleHead = 256;

  struct Place {
    Seat* seat = nullptr;
    const Role* role = nullptr;
  };
  static const Place kVacant;
  static const Message kAnyTimer;

  const Place& place_of(Address address) const {
    const std::vector<Place>& places = by_role_[static_cast<std::size_t>(address.role)];
    const auto party = static_cast<std::size_t>(address.party);
    return party < places.size() ? places[party] : kVacant;
  }

  std::array<std::vector<Place>, kRoleKinds> by_role_;
};

}  // namespace gridmarket::sims
