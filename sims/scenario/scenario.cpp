#include "sims/scenario/scenario.hpp"

namespace gridmarket::sims {

std::string Scenario::name_of(Party party) const {
  if (party == kNobody) {
    return "";
  }
  const std::size_t place = static_cast<std::size_t>(party) - 1;
  if (place < resources.size()) {
    return resources[place].listing->name;
  }
  if (party < server_party(0)) {
    return users[place - resources.size()].name;
  }
  const std::size_t server = place - resources.size() - users.size();
  return meta_brokers == 1 ? "meta-broker" : "meta-broker-" + std::to_string(server + 1);
}

}  // namespace gridmarket::sims
