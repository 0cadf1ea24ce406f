#include "market/matching/request.hpp"

#include "market/matching/language/sense.hpp"

namespace gridmarket {

void MatchRequest::check_against(std::span<const Attributes* const> resources) const {
  requirement.check_against(resources);
  for (const Preference& preference : preferences) {
    check_sense(preference, resources);
  }
}

}  // namespace gridmarket
