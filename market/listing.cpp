#include "market/listing.hpp"

#include <algorithm>
#include <cmath>

namespace gridmarket {
namespace {

bool among(const std::vector<Party>& parties, Party party) {
  return std::ranges::find(parties, party) != parties.end();
}

}  // namespace

bool Listing::sells_to(Party buyer) const {
  return buyers.empty() || among(buyers, buyer) || free_to(buyer);
}

bool Listing::free_to(Party buyer) const {
  return buyer == party || among(kin, buyer);
}

int Listing::cores_for(int wanted, Bytes wanted_memory) const {
  if (wanted_memory.count <= 0 || wanted_memory > memory) {
    return wanted;
  }
  const double share = static_cast<double>(wanted_memory.count) / static_cast<double>(memory.count);
  return std::max(wanted, static_cast<int>(std::ceil(share * cores - 1e-9)));
}

Demand Listing::tailor(Demand demand, const Brief* brief) const {
  if (brief != nullptr) {
    demand.cores = cores_for(demand.cores, brief->memory);
    demand.transfer = {brief->input.count + brief->output.count};
  }
  return demand;
}

Duration Listing::run_limit(const Demand& demand, Time start) const {
  if (!demand.open_ended()) {
    return at_speed(demand.estimate, speed);
  }
  if (demand.deadline == kNever) {
    return time_limit;
  }
  const Duration left = demand.deadline - latency - staging_time(demand.transfer) - start;
  return std::clamp(left, Duration{1}, time_limit);
}

Duration Listing::staging_time(Bytes size) const {
  return bandwidth > 0 ? from_seconds(static_cast<double>(size.count) / bandwidth) : Duration{};
}

std::string_view Listing::obstacle(Party buyer, const Demand& demand, const Brief& brief) const {
  if (!brief.sellers.empty() && !among(brief.sellers, party)) {
    return "is among those that it may go to";
  }
  if (cores == 0 || !sells_to(buyer)) {
    return "sells cores to this buyer";
  }
  if (demand.cores > cores) {
    return "has that many cores";
  }
  if (memory.count > 0 && brief.memory > memory) {
    return "has that much memory";
  }
  if (!demand.open_ended() && at_speed(demand.estimate, speed) > time_limit) {
    return "allows that much time";
  }
  if (!brief.requirement.empty() && !brief.requirement.met_by(attributes)) {
    return "meets the requirement";
  }
  return {};
}

}  // namespace gridmarket
