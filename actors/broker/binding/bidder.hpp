// Sets the bids of a broker's jobs by its `bidding` policy, and again while they wait.
#pragma once

#include <set>

#include "actors/broker/broker_state.hpp"

namespace gridmarket {

class Bidder {
 public:
  Bidder(BrokerState& broker, std::unique_ptr<Bidding> policy)
      : broker_(broker), policy_(std::move(policy)) {}

  /// Call before a job is placed. Bids for it, unless its last bid still stands.
  void bid(JobId id, Context& context);
  /// Call on Alarm::kRebid. Returns whether the job still waits, and must be placed afresh.
  bool expire(JobId id, Context& context);
  void note_purchase(const Dispatch& dispatch, Context& context);

 private:
  BrokerState& broker_;
  std::unique_ptr<Bidding> policy_;
  /// The jobs whose bids have not expired.
  std::set<JobId> standing_;
};

}  // namespace gridmarket
