// Sends each job to its binding: by its reservation, by its bid, or else as the rules say.
#pragma once

#include "actors/broker/binding/bidder.hpp"
#include "actors/broker/binding/binding.hpp"

namespace gridmarket {

class Routing {
 public:
  /// Throws InputError.
  Routing(BrokerState& broker, const Catalogue& catalogue);

  /// The binding for a job with no bid or reservation.
  Binding& usual() { return *usual_; }

  // As in Binding, for whichever bindings are concerned.
  void restore(const Fact& fact);
  void start(Context& context);
  void place(JobId job, Context& context);
  void accepted(const Dispatch& dispatch, Context& context);
  void refused(JobId job, Party seller, Cause cause, Context& context);
  void lost(JobId job, Context& context);
  void ended(const Departure& task, Context& context);
  void drop(JobId job, Context& context);
  void receive(const Message& message, Address from, Context& context);

 private:
  Binding& of(JobId id);
  /// The same, once the job has the bid that it is to be placed with.
  Binding& with_bid(JobId id, Context& context);
  // Most brokers never need these two, so they are made on first use.
  Binding& batch();
  Binding& reserved();

  std::unique_ptr<Binding> usual_;
  std::unique_ptr<Binding> batch_;
  std::unique_ptr<Binding> reserved_;
  BrokerState& broker_;
  /// Null where jobs bid their limits.
  std::unique_ptr<Bidder> bidder_;
  bool bids_in_rounds_ = false;
};

}  // namespace gridmarket
