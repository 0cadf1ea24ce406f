// A resource and those nearest to it by QoS distance, with the latest news of each.
#pragma once

#include <vector>

#include "market/scheduling/backlog.hpp"
#include "market/sellers/directory.hpp"

namespace gridmarket {

/// In a larger grid, the nearest are sought among this many, so that the cost stays linear.
inline constexpr std::size_t kMostNeighbourCandidates = 128;

class Neighbourhood {
 public:
  /// `size` counts the resource itself.
  explicit Neighbourhood(int size) : size_(size) {}

  /// Chooses the neighbours afresh, and keeps the news of those that stay.
  void gather(const Listing& own, const Directory& directory);
  std::vector<Party> neighbours() const;

  void note_own(const Backlog& backlog) { own_.note(backlog); }
  /// Ignores strangers, and news older than what it has.
  void hear(Party neighbour, const Backlog& backlog);

  /// The mean free share of the slot, weighted toward the resources that were used recently.
  /// Neighbours that have not been heard from are left out.
  double availability(Period slot, Time now) const;

 private:
  struct Member {
    Party party = kNobody;
    bool heard = false;
    Backlog backlog;
    Time idle_since;

    void note(const Backlog& news);
    double weight(Time now) const;
  };

  std::size_t size_;
  Member own_;
  std::vector<Member> others_;
};

}  // namespace gridmarket
