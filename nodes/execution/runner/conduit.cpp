#include "nodes/execution/runner/conduit.hpp"

#include <sys/socket.h>

#include <array>
#include <stdexcept>

#include "nodes/execution/runner/orders.hpp"

namespace gridmarket::nodes {
namespace {

struct ConduitHeader {
  Note note;
  std::uint32_t size;
};

}  // namespace

void Conduit::send(Note note, std::string_view body) const {
  std::string frame = raw_bytes(ConduitHeader{note, static_cast<std::uint32_t>(body.size())});
  frame += body;
  for (std::string_view left = frame; !left.empty();) {
    const ssize_t sent = out_ ? write(out_.get(), left.data(), left.size())
                              : ::send(in_.get(), left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      return;
    }
    left.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

bool Conduit::read() {
  received_.erase(0, std::exchange(taken_, 0));
  std::array<char, 1 << 16> buffer;
  const ssize_t count = ::read(descriptor(), buffer.data(), buffer.size());
  if (count > 0) {
    received_.append(buffer.data(), count);
  }
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<ConduitFrame> Conduit::next() {
  const std::string_view left = std::string_view(received_).substr(taken_);
  if (left.size() < sizeof(ConduitHeader)) {
    return std::nullopt;
  }
  const auto header = from_raw_bytes<ConduitHeader>(left);
  if (header.size > kLargestConduitFrame) {
    throw std::runtime_error("a report was too large to be one");
  }
  if (left.size() < sizeof header + header.size) {
    return std::nullopt;
  }
  taken_ += sizeof header + header.size;
  return ConduitFrame{header.note, left.substr(sizeof header, header.size)};
}

void Conduit::hang_up() const {
  shutdown(descriptor(), SHUT_RDWR);
}

bool Conduit::other_side_closed() const {
  pollfd closing{descriptor(), POLLRDHUP, 0};
  return await_any({&closing, 1}, Instant{});
}

}  // namespace gridmarket::nodes
