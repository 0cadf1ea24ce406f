#include "market/sellers/listing.hpp"

#include <algorithm>
#include <cmath>

namespace gridmarket {

void Listing::add_instrument(Instrument instrument) {
  instrument.attributes.set("units", static_cast<double>(instrument.units));
  instrument.attributes.set("price", instrument.price.credits());
  instrument.attributes.set("node", name);
  if (!site.empty()) {
    instrument.attributes.set("site", site);
  }
  instruments.push_back(std::move(instrument));
}

bool Listing::auctioned_by(Party meta_broker) const {
  return auctioneers.empty() ? meta_broker == party : among(auctioneers, meta_broker);
}

int Listing::cores_for(const Resources& wanted) const {
  const Resources own = resources();
  auto taken = static_cast<int>(wanted.front());
  for (std::size_t kind = 1; kind < own.size(); ++kind) {
    if (wanted[kind] > 0 && wanted[kind] <= own[kind]) {
      const double share = static_cast<double>(wanted[kind]) / static_cast<double>(own[kind]);
      taken = std::max(taken, static_cast<int>(std::ceil(share * cores - 1e-9)));
    }
  }
  return taken;
}

std::string_view Listing::obstacle(Party buyer, const Demand& demand, const TaskSpec& spec) const {
  if (!spec.sellers.empty() && !among(spec.sellers, party)) {
    return "is among those that it may go to";
  }
  if (cores == 0 || !sells_to(buyer)) {
    return "sells cores to this buyer";
  }
  if (!includes(features, spec.features)) {
    return "runs a version of gridmarket that has all the options of this job";
  }
  if (spec.network && !allows_network(buyer)) {
    return "lets this buyer's jobs use the network";
  }
  if (!punctual && demand.deadline != kNever) {
    return "can promise a deadline";
  }
  const Resources wanted = resources_wanted(demand, spec);
  if (widest_task > 0 && widest_task < cores && cores_for(wanted) > widest_task) {
    return "has that many cores and that much memory on one machine";
  }
  const Resources own = resources();
  for (std::size_t kind = 0; kind < own.size(); ++kind) {
    if (wanted[kind] > own[kind] && (kind != kMemoryResource || own[kind] > 0)) {
      return kResourceShortages[kind];
    }
  }
  if (!demand.open_ended() && at_speed(demand.estimate, speed) > time_limit) {
    return "allows that much time";
  }
  if (!spec.requirement.empty() && !spec.requirement.met_by(attributes)) {
    return "meets the requirement";
  }
  return {};
}

}  // namespace gridmarket
