// Bounded frames to and from a process that this one started, or was started by.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "nodes/execution/runner/descriptor.hpp"

namespace gridmarket::nodes {

/// More than the kernel lets a command and its environment be.
inline constexpr std::size_t kLargestConduitFrame = 8 << 20;

/// How long the other side may be silent when it should speak, on a machine under heavy load.
inline constexpr Duration kConduitPatience = 60s;

enum class Note : std::uint32_t { ready, start, stop, started, out, err, ended };

struct ConduitFrame {
  Note note;
  /// Valid until the conduit next reads.
  std::string_view body;
};

/// One thread may send while another receives.
class Conduit {
 public:
  /// A socket, or a pipe each way.
  explicit Conduit(Descriptor in, Descriptor out = Descriptor())
      : in_(std::move(in)), out_(std::move(out)) {}

  int descriptor() const { return in_.get(); }

  /// A closed conduit drops the frame; its reader learns of the closing.
  void send(Note note, std::string_view body = {}) const;
  /// Waits for more bytes. False once the other side has closed.
  bool read();
  /// The next whole frame among the bytes read. Throws if it is over the limit.
  std::optional<ConduitFrame> next();
  /// Tells the other side that nothing more will be sent or read.
  void hang_up() const;
  bool other_side_closed() const;

 private:
  Descriptor in_;
  Descriptor out_;
  std::string received_;
  std::size_t taken_ = 0;
};

}  // namespace gridmarket::nodes
