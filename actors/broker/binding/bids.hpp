// What a broker bids for a task at auction, and at which sellers.
#pragma once

#include "actors/broker/broker_state.hpp"

namespace gridmarket {

/// The sellers with the highest degree by the `matching` slot.
std::vector<Party> closest_of(const BrokerState& broker, const Job& job,
                              const std::vector<const Listing*>& sellers);

/// The bid for the job's next task. If `only` is not empty, the bid is for those sellers alone.
Bid bid_for(const BrokerState& broker, const Job& job, const std::vector<Party>& only,
            Context& context);

/// Gives the job up if its bid could not be honoured at any of the sellers. Returns whether it did.
bool refuse_overbid(BrokerState& broker, Job& job, const std::vector<const Listing*>& sellers,
                    Context& context);

}  // namespace gridmarket
