// The messages by which a resource's state reaches a broker under `push` and `push-pull`.
#pragma once

#include <vector>

#include "market/values/ids.hpp"
#include "market/values/money.hpp"
#include "market/values/power.hpp"
#include "market/values/time.hpp"

namespace gridmarket {

/// A row of the node-state table.
struct NodeState {
  Party party = kNobody;
  Time taken;
  Price price;
  double load = 0;
  PowerReading power;
  /// See Backlog::work.
  Duration backlog{};
  /// The price of the task that it accepted last.
  Price last_sale;
  GRIDMARKET_RECORD(tag(1, party), tag(2, taken), tag(3, price), tag(4, load), tag(5, power),
                    tag(6, backlog), tag(7, last_sale))
};

/// A Watch lasts this many periods of `keep_alive`, so a broker that died frees its place.
inline constexpr int kPeriodsPerWatch = 20;

/// Whether a report is too old to go by: its resource should have sent several since.
inline bool outdated(const NodeState& state, Duration period, Time now) {
  return period > Duration{} && now - state.taken > 3 * period;
}

/// Asks a resource for a Report now, on each change and every period. One that has too many
/// watchers sends none.
struct Watch {
  GRIDMARKET_KIND(23)
};

struct Unwatch {
  GRIDMARKET_KIND(24)
};

struct Report {
  NodeState state;
  GRIDMARKET_KIND(25, tag(1, state))
};

/// From a broker to the information server that keeps a site's table.
struct Query {
  JobId job{};
  std::uint32_t round = 0;
  std::vector<Party> resources;
  /// Also asks for the site's resource with the highest weighted score.
  bool with_best = false;
  GRIDMARKET_KIND(26, tag(1, job), tag(2, round), tag(3, resources), tag(4, with_best))
};

struct States {
  JobId job{};
  std::uint32_t round = 0;
  std::vector<NodeState> known;
  /// The broker asks these itself.
  std::vector<Party> unknown;
  GRIDMARKET_KIND(27, tag(1, job), tag(2, round), tag(3, known), tag(4, unknown))
};

/// From a node's host to its resource: the shares of the machine that are really in use.
struct Readings {
  double cpu_load = 0;
  double memory_use = 0;
  /// Of cores that serve others besides the market, as a cluster's do.
  double shared_load = 0;
};

}  // namespace gridmarket
