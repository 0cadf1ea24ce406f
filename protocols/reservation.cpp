#include "protocols/reservation.hpp"

#include <array>

namespace gridmarket {

std::string_view to_string(ReservationState state) {
  static constexpr std::array kNames{"requested", "held",    "confirmed", "used",
                                     "released",  "expired", "refused"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace gridmarket
