// What a resource says of itself, and what follows from that for a task.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "market/instrument.hpp"
#include "market/task.hpp"

namespace gridmarket {

/// A node that only buys lists itself too, with no cores.
struct Listing {
  Party party = kNobody;
  /// Rises with every change and every restart.
  std::uint64_t version = 0;
  std::string name;
  std::string site;
  /// Where a node listens, as HOST:PORT.
  std::string endpoint;
  /// Under `push-pull`, the party whose information server has this resource's state.
  Party keeper = kNobody;
  /// Whose meta-brokers may auction its cores, the preferred first; empty is its own party's.
  std::vector<Party> auctioneers;

  int cores = 0;
  /// The most cores of one task, where they lie on several machines; 0 is all.
  int widest_task = 0;
  /// Whether work starts when it is given cores, as a deadline or a booking needs.
  bool punctual = true;
  /// Why it has no cores for now, or empty.
  std::string outage;
  double speed = 1;
  /// For sale with the cores; 0 is not counted.
  Bytes memory;
  /// The longest that one task may run.
  Duration time_limit = kForever;
  Price base_price;
  Price max_price;

  /// The most that a message takes to or from this resource, barring faults.
  Duration latency{};
  /// Bytes a second; 0 if staging takes no time worth planning for.
  double bandwidth = 0;
  Attributes attributes;
  std::vector<Instrument> instruments;

  /// Who may buy; empty is every member.
  std::vector<Party> buyers;
  /// Who pays nothing: the owner's other machines.
  std::vector<Party> kin;
  /// What its host understands of a task's payload.
  Features features{};
  /// Over all the other fields, so that others can pass the listing on.
  std::string signature;
  /// Whether its price can fall below the base price.
  bool discounts = false;
  /// It takes no more work, except under the bookings that it has granted.
  bool draining = false;
  /// For sale with the cores.
  int gpus = 0;
  /// Whose tasks may make outgoing connections, besides its own party's.
  std::vector<Party> networked;
  UnknownFields unknown_fields;

  /// Lists it, with its `units`, its `price`, this `node` and this `site` among its attributes.
  void add_instrument(Instrument instrument);

  bool sells_to(Party buyer) const;
  bool free_to(Party buyer) const;
  bool allows_network(Party buyer) const;
  Price lowest_price_for(Party buyer) const {
    return discounts || free_to(buyer) ? Price{} : base_price;
  }
  bool auctioned_by(Party meta_broker) const;

  Resources resources() const { return {cores, memory.count, gpus}; }
  /// The cores that a task takes here. Every resource goes with cores in proportion, so a task
  /// takes the largest share that it wants of any.
  int cores_for(const Resources& wanted) const;

  /// The demand as it falls on this resource, with the memory and files of its specification, if
  /// any.
  Demand tailor(Demand demand, const TaskSpec* spec) const;

  /// The longest that a task may run here if it starts at `start`.
  Duration run_limit(const Demand& demand, Time start) const;
  /// The same with the time to save a checkpoint at that limit, as far as the deadline leaves any.
  Duration longest_run(const Demand& demand, Time start) const;
  Duration staging_time(Bytes size) const;

  /// What rules this resource out for a task whatever its load, or empty.
  std::string_view obstacle(Party buyer, const Demand& demand, const TaskSpec& spec) const;

  GRIDMARKET_RECORD(tag(1, party), tag(2, version), tag(3, name), tag(4, site), tag(5, endpoint),
                    tag(6, keeper), tag(7, auctioneers), tag(8, cores), tag(9, widest_task),
                    tag(10, punctual), tag(11, outage), tag(12, speed), tag(13, memory),
                    tag(14, time_limit), tag(15, base_price), tag(16, max_price), tag(17, latency),
                    tag(18, bandwidth), tag(19, attributes), tag(20, instruments), tag(21, buyers),
                    tag(22, kin), tag(23, signature), tag(24, features), tag(25, discounts),
                    tag(26, draining), tag(27, gpus), tag(28, networked))
};

// Every quote needs these.

inline bool among(const std::vector<Party>& parties, Party party) {
  return !parties.empty() && std::ranges::find(parties, party) != parties.end();
}

inline bool Listing::sells_to(Party buyer) const {
  return buyers.empty() || among(buyers, buyer) || free_to(buyer);
}

inline bool Listing::free_to(Party buyer) const {
  return buyer == party || among(kin, buyer);
}

inline bool Listing::allows_network(Party buyer) const {
  return buyer == party || among(networked, buyer);
}

inline Demand Listing::tailor(Demand demand, const TaskSpec* spec) const {
  if (spec != nullptr) {
    demand.cores = cores_for(resources_wanted(demand, *spec));
    demand.transfer = {spec->input.count + spec->output.count};
  }
  return demand;
}

inline Duration Listing::run_limit(const Demand& demand, Time start) const {
  if (!demand.open_ended()) {
    return at_speed(demand.estimate, speed);
  }
  if (demand.deadline == kNever) {
    return time_limit;
  }
  const Duration left = demand.deadline - latency - staging_time(demand.transfer) - start;
  return std::clamp(left, Duration{1}, time_limit);
}

inline Duration Listing::longest_run(const Demand& demand, Time start) const {
  const Duration run = run_limit(demand, start);
  if (!demand.checkpoints || run == kForever) {
    return run;
  }
  const Duration left = demand.deadline - latency - staging_time(demand.transfer) - start;
  return std::clamp(left, run, run + stop_grace(true));
}

inline Duration Listing::staging_time(Bytes size) const {
  return bandwidth > 0 ? from_seconds(static_cast<double>(size.count) / bandwidth) : Duration{};
}

}  // namespace gridmarket
