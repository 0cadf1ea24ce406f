#include "market/values/ids.hpp"

#include <fmt/core.h>

#include <charconv>

#include "market/input_error.hpp"

namespace gridmarket {

std::string to_string(Party party) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(party));
}

std::string to_string(ReservationId reservation) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(reservation));
}

ReservationId parse_reservation_id(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  if (error != std::errc{} || end != text.end() || number == 0) {
    throw InputError(
        fmt::format("'{:.80}' is not a reservation's ID, which is 16 hexadecimal digits", text));
  }
  return ReservationId{number};
}

}  // namespace gridmarket
