#include "support/grid/ports.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <array>

namespace gridmarket::testing {
namespace {

sockaddr_in loopback_port(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

nodes::Descriptor tcp_socket() {
  return nodes::Descriptor(
      nodes::or_throw(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
}

}  // namespace

nodes::Descriptor connect_to(const nodes::Endpoint& address) {
  nodes::Descriptor socket = tcp_socket();
  const sockaddr_in port = loopback_port(address.port);
  nodes::or_throw(connect(socket.get(), reinterpret_cast<const sockaddr*>(&port), sizeof port),
                  "connect");
  const timeval patience{.tv_sec = 60};
  setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return socket;
}

bool is_hung_up_on(const nodes::Descriptor& socket) {
  std::array<char, 256> ignored{};
  ssize_t count = 1;
  while (count > 0) {
    count = recv(socket.get(), ignored.data(), ignored.size(), 0);
  }
  return count == 0 || errno == ECONNRESET;
}

SilentPort::SilentPort() : socket(tcp_socket()) {
  sockaddr_in port = loopback_port(0);
  socklen_t size = sizeof port;
  nodes::or_throw(bind(socket.get(), reinterpret_cast<sockaddr*>(&port), size), "bind");
  nodes::or_throw(listen(socket.get(), SOMAXCONN), "listen");
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&port), &size);
  address = {"127.0.0.1", ntohs(port.sin_port)};
}

}  // namespace gridmarket::testing
