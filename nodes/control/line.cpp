#include "nodes/control/line.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cstring>

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kControlChunk = 64 << 10;
constexpr const char* kSocketName = "control.sock";

/// Names the socket through its open folder, since an address holds only 107 characters.
class SocketPlace {
 public:
  explicit SocketPlace(const std::filesystem::path& folder)
      : folder_(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    fmt::format_to(address_.sun_path, "/proc/self/fd/{}/{}", folder_.get(), kSocketName);
  }

  bool found() const { return static_cast<bool>(folder_); }
  const char* path() const { return address_.sun_path; }
  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&address_); }

 private:
  Descriptor folder_;
  sockaddr_un address_{.sun_family = AF_UNIX};
};

Descriptor local_socket() {
  return Descriptor(or_throw(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket"));
}

}  // namespace

void ControlLine::send(ControlFrame::Kind kind, std::string_view body) {
  const auto size = static_cast<std::uint32_t>(body.size());
  outgoing_.append(reinterpret_cast<const char*>(&size), sizeof size);
  outgoing_.push_back(static_cast<char>(kind));
  outgoing_.append(body);
  if (outgoing_.size() >= kControlChunk) {
    flush();
  }
}

void ControlLine::flush() {
  for (std::string_view rest = outgoing_; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      throw HungUp();
    }
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  outgoing_.clear();
}

ControlFrame ControlLine::receive() {
  std::uint32_t size = 0;
  std::memcpy(&size, take(sizeof size).data(), sizeof size);
  if (size > kLargestControlFrame) {
    throw std::runtime_error(fmt::format("a request is over {} MiB", kLargestControlFrame >> 20));
  }
  const auto kind = static_cast<ControlFrame::Kind>(take(1).front());
  ControlFrame frame{kind, std::string(take(size))};
  if (size > kControlChunk) {
    incoming_ = incoming_.substr(std::exchange(read_, 0));
    incoming_.shrink_to_fit();
  }
  return frame;
}

std::string_view ControlLine::take(std::size_t size) {
  while (incoming_.size() - read_ < size) {
    incoming_.erase(0, std::exchange(read_, 0));
    std::array<char, kControlChunk> chunk;
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) {
      throw HungUp();
    }
    incoming_.append(chunk.data(), std::max<ssize_t>(count, 0));
  }
  return std::string_view(incoming_).substr(std::exchange(read_, read_ + size), size);
}

Descriptor listen_in_folder(const std::filesystem::path& folder) {
  const SocketPlace place(folder);
  Descriptor listener = local_socket();
  unlink(place.path());
  or_throw(bind(listener.get(), place.address(), sizeof(sockaddr_un)), "making the control socket");
  // No one can connect before `listen`.
  or_throw(chmod(place.path(), S_IRUSR | S_IWUSR), "guarding the control socket");
  or_throw(listen(listener.get(), SOMAXCONN), "opening the control socket");
  return listener;
}

std::optional<ControlLine> connect_to_folder(const std::filesystem::path& folder) {
  Descriptor line = local_socket();
  const SocketPlace place(folder);
  if (place.found() && connect(line.get(), place.address(), sizeof(sockaddr_un)) == 0) {
    return ControlLine(std::move(line));
  }
  if (errno == ENOENT || errno == ECONNREFUSED) {
    return std::nullopt;
  }
  throw std::system_error(errno, std::generic_category(),
                          "cannot reach the node in " + folder.string());
}

}  // namespace gridmarket::nodes
