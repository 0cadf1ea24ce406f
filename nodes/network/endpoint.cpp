#include "nodes/network/endpoint.hpp"

#include <fmt/core.h>

#include <charconv>

#include "market/input_error.hpp"

// The functions that look an address up are in reactor.cpp, with the rest of Asio.
namespace gridmarket::nodes {

Endpoint parse_endpoint(std::string_view text) {
  constexpr std::size_t kMaxHostLength = 253;
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) {
    host = host.substr(1, host.size() - 2);
  }
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc{} || end != digits.end() || host.empty() || host.size() > kMaxHostLength ||
      host.find_first_of(bracketed ? " /[]" : " /[]:") != std::string_view::npos) {
    throw InputError(
        fmt::format("'{}' is no HOST:PORT, such as 192.0.2.7:7460 or [::1]:7460", text));
  }
  return {std::string(host), port};
}

std::string to_string(const Endpoint& endpoint) {
  const bool ipv6 = endpoint.host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", endpoint.host, endpoint.port)
              : fmt::format("{}:{}", endpoint.host, endpoint.port);
}

}  // namespace gridmarket::nodes
