// Counts the mail that waits for the roles, so that a peer faster than they are can be slowed.
#pragma once

#include <array>
#include <atomic>
#include <thread>

#include "market/values/time.hpp"
#include "protocols/address.hpp"

namespace gridmarket::nodes {

inline constexpr int kLongestBacklog = 4096;

class Backlog {
 public:
  void add(RoleKind role) { ++of(role); }
  void remove(RoleKind role) { --of(role); }
  /// A failed role's mail is lost.
  void clear(RoleKind role) { of(role) = 0; }

  /// Blocks while the role is far behind. False if it still is after a while.
  bool await_room(RoleKind role) {
    for (int naps = 0; naps < kMostNaps && of(role) >= kLongestBacklog; ++naps) {
      std::this_thread::sleep_for(1ms);
    }
    return of(role) < kLongestBacklog;
  }

 private:
  static constexpr int kMostNaps = 100;

  std::atomic<int>& of(RoleKind role) { return counts_[static_cast<std::size_t>(role)]; }

  std::array<std::atomic<int>, kRoleKinds> counts_{};
};

}  // namespace gridmarket::nodes
