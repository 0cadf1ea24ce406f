// Turns the facts that roles record, and the messages that they send, into a run's Results.
#pragma once

#include <set>

#include "protocols/fact.hpp"
#include "protocols/message.hpp"
#include "sims/output/seller_tally.hpp"
#include "sims/simulate.hpp"

namespace gridmarket::sims {

class Recorder {
 public:
  Recorder(const Scenario& scenario, const RunOptions& options);

  void note(const Fact& fact, Address role, Time now);
  void count(const Message& message) {
    ++(is_keep_alive(message) ? results_.keep_alives : results_.messages);
  }

  FaultImpact& fault_impact() { return results_.fault_impact; }

  bool all_ended() const { return ended_ == tasks_ && open_reservations_.empty(); }
  /// When a task last ended.
  Time last_change() const { return last_change_; }
  Results take() {
    sellers_.finish(results_, last_change_);
    return std::move(results_);
  }

 private:
  void log_steps(const Fact& fact, Time now);
  void end(const TaskChanged& task);
  void note(const Reservation& reservation);

  const RunOptions& options_;
  /// False where a FaultInjectingHost counts it, with the work that faults lose.
  bool counts_waste_;
  Results results_;
  SellerTally sellers_;
  std::size_t tasks_;
  /// Under gossip the users have resource roles too, with no cores, whose prices mean nothing.
  Party last_resource_;
  std::size_t ended_ = 0;
  Time last_change_;
  /// Their places in the scenario, and those that are not yet over and paid for.
  IdMap<ReservationId, std::size_t> reservations_;
  std::set<ReservationId> open_reservations_;
};

}  // namespace gridmarket::sims
