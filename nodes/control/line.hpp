// One end of a connection between a command and its node, which carries frames.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "nodes/execution/runner/descriptor.hpp"

namespace gridmarket::nodes {

/// Room for the longest --each-line file.
inline constexpr std::size_t kLargestControlFrame = 80 << 20;

/// The other end has closed the connection.
class HungUp : public std::runtime_error {
 public:
  HungUp() : std::runtime_error("the node stopped") {}
};

struct ControlFrame {
  enum class Kind : std::uint8_t { kName, kRequest, kReply, kDone, kBadInput, kFailure };
  Kind kind{};
  std::string body;
};

class ControlLine {
 public:
  explicit ControlLine(Descriptor socket) : socket_(std::move(socket)) {}

  /// Frames gather until there are many, or until `flush`. These three throw HungUp.
  void send(ControlFrame::Kind kind, std::string_view body);
  void flush();
  ControlFrame receive();

  int descriptor() const { return socket_.get(); }

 private:
  std::string_view take(std::size_t size);

  Descriptor socket_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t read_ = 0;
};

/// The socket in a node's folder, for its owner alone. The caller holds the folder's lock.
Descriptor listen_in_folder(const std::filesystem::path& folder);
/// Nothing if no node runs there.
std::optional<ControlLine> connect_to_folder(const std::filesystem::path& folder);

}  // namespace gridmarket::nodes
