// What all the roles of one simulation share: the clock, the network and the record.
#pragma once

#include "sims/engine/event_queue.hpp"
#include "sims/engine/recorder.hpp"

namespace gridmarket::sims {

/// A small number for each role of each party.
inline std::size_t seat_number(Address address) {
  return static_cast<std::size_t>(address.party) * kRoleKinds +
         static_cast<std::size_t>(address.role);
}

class World {
 public:
  World(const Scenario& input, const RunOptions& options);

  void send(Address from, Address to, Message&& message);
  Duration slowest_link() const;

  const Scenario& scenario;
  EventQueue events;
  Recorder recorder;

 private:
  Duration latency_of(Party party) const;

  /// By party, for the resources; empty if all have the scenario's.
  std::vector<Duration> latencies_;
};

}  // namespace gridmarket::sims
