#include "actors/information/state_table.hpp"

#include <algorithm>
#include <cmath>

namespace gridmarket {

void StateTable::on(const Report& report, Address from, Context& context) {
  const NodeState& state = report.state;
  if (state.party != from.party || !std::isfinite(weighted_score(state.power, weights_))) {
    return;
  }
  const NodeState* last = find_in(rows_, state.party);
  if (last == nullptr || last->price != state.price || last->load != state.load ||
      last->power != state.power) {
    context.record(Reported{state});
  }
  enter(state);
}

void StateTable::on(const Query& query, Address broker, Context& context) {
  States states{query.job, query.round};
  states.known.reserve(query.resources.size() + 1);
  const NodeState* top = query.with_best ? best(context.now()) : nullptr;
  if (top != nullptr && std::ranges::count(query.resources, top->party) == 0) {
    states.known.push_back(*top);
  }
  for (const Party resource : query.resources) {
    if (const NodeState* state = current(resource, context.now())) {
      states.known.push_back(*state);
    } else {
      states.unknown.push_back(resource);
    }
  }
  context.send(broker, std::move(states));
}

void StateTable::enter(const NodeState& state) {
  rows_[state.party] = state;
  scores_.set(state.party, weighted_score(state.power, weights_));
}

const NodeState* StateTable::current(Party resource, Time now) const {
  const NodeState* state = find_in(rows_, resource);
  return state == nullptr || outdated(*state, period_, now) ? nullptr : state;
}

const NodeState* StateTable::best(Time now) {
  for (auto top = scores_.best(1); !top.empty(); top = scores_.best(1)) {
    if (const NodeState* state = current(top.front(), now)) {
      return state;
    }
    scores_.erase(top.front());
  }
  return nullptr;
}

}  // namespace gridmarket
