#include "protocols/reservation.hpp"

#include <array>

namespace gridmarket {

std::vector<Want> wants_of(std::optional<int> units, std::optional<int> cores,
                           const Requirement& requirement, const std::vector<Party>& sellers) {
  if (!units) {
    return {{cores.value_or(1), requirement, sellers}};
  }
  std::vector<Want> wants{{*units, requirement, sellers, true}};
  if (cores) {
    wants.push_back({*cores, {}, sellers});
  }
  return wants;
}

ReservationChanged lot_fact(ReservationId id, JobId job, ReservedPart part, ReservationState state,
                            Time closed) {
  return {std::make_shared<const Reservation>(Reservation{
      .id = id, .job = job, .state = state, .parts = {std::move(part)}, .closed = closed})};
}

std::string_view to_string(ReservationState state) {
  static constexpr std::array kNames{"requested", "held",    "confirmed", "used",
                                     "released",  "expired", "refused"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace gridmarket
