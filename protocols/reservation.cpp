#include "protocols/reservation.hpp"

#include <array>

namespace gridmarket {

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
