// Everything that is yet to happen in a simulation, by time and then in the order it was caused.
#pragma once

#include <array>
#include <boost/circular_buffer.hpp>
#include <queue>
#include <vector>

#include "protocols/message.hpp"

namespace gridmarket::sims {

/// Messages of equal delay arrive in the order they were sent, so the two usual delays, none and
/// the scenario's latency, each get a plain queue. Only the rest pay for a heap.
class EventQueue {
 public:
  EventQueue(Time start, Duration usual_delay);

  Time now() const { return now_; }

  void send(Duration delay, Address from, Address to, Message&& message);
  void set_timer(Time at, Address owner, Timer timer);

  /// Advances the clock to the next event. Returns false if there is none.
  bool pop(Envelope& event);

 private:
  struct Stamp {
    Time time;
    std::uint64_t order = 0;
    auto operator<=>(const Stamp&) const = default;
  };
  struct Letter {
    Stamp stamp;
    Envelope envelope;
  };
  struct Lane {
    Duration delay{};
    boost::circular_buffer<Letter> letters{64};
  };
  struct Pending {
    Stamp stamp;
    /// A place in `parked_`.
    std::uint32_t place = 0;
    bool operator<(const Pending& other) const { return stamp > other.stamp; }
  };

  void park(Time at, Envelope&& event);

  Time now_;
  std::uint64_t caused_ = 0;
  std::array<Lane, 2> lanes_;
  std::priority_queue<Pending> heap_;
  std::vector<Envelope> parked_;
  std::vector<std::uint32_t> vacant_;
};

}  // namespace gridmarket::sims
