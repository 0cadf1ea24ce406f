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
  return party < server_party(0) ? users[place - resources.size()].name : "market";
}

}  // namespace gridmarket::sims
