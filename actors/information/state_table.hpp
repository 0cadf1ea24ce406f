// The node-state table of `push-pull`: each resource's latest report, for brokers to query.
#pragma once

#include "actors/role.hpp"
#include "market/matching/weighted.hpp"

namespace gridmarket {

class StateTable {
 public:
  explicit StateTable(const Rules& rules) : weights_(rules.weighted), period_(rules.keep_alive) {}

  void recall(const Reported& fact) { enter(fact.state); }
  void on(const Report& report, Address from, Context& context);
  void on(const Query& query, Address broker, Context& context);

 private:
  void enter(const NodeState& state);
  /// Null if there is none, or it is too old to go by.
  const NodeState* current(Party resource, Time now) const;
  const NodeState* best(Time now);

  WeightedRules weights_;
  Duration period_;
  IdMap<Party, NodeState> rows_;
  ScoreHeap scores_;
};

}  // namespace gridmarket
