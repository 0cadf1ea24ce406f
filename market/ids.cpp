#include "market/ids.hpp"

#include <fmt/core.h>

namespace gridmarket {

std::string to_string(Party party) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(party));
}

std::string to_string(ReservationId reservation) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(reservation));
}

}  // namespace gridmarket
