// The parcels that a node is waiting for, in line by owner.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "nodes/staging/transfer.hpp"

namespace gridmarket::nodes {

/// Only the courier's thread may use it.
class Fetches {
 public:
  Fetches(Reactor& thread, Network& network, const ParcelStore& store,
          const CourierSettings& settings)
      : thread_(thread), network_(network), store_(store), settings_(settings) {}

  void add(ParcelId parcel, Courier::Done done);
  void cancel(ParcelId parcel);
  void on_chunk(Party from, const ChunkHeader& header, std::string_view bytes);

 private:
  /// Parcels are named by their numbers here.
  struct Line {
    std::map<std::uint64_t, std::vector<Courier::Done>> callers;
    std::deque<std::uint64_t> waiting;
    std::map<std::uint64_t, Transfer> transfers;
    SteadyClock::time_point last_progress = SteadyClock::now();
  };

  void advance(Party owner);
  void finish(ParcelId parcel, const std::optional<FetchFailure>& failure);
  void give_up_on(Party owner);
  void schedule_check();
  void check();

  Reactor& thread_;
  Network& network_;
  const ParcelStore& store_;
  const CourierSettings& settings_;
  std::map<Party, Line> lines_;
  bool check_scheduled_ = false;
};

}  // namespace gridmarket::nodes
