// Does the work that the resource accepts: fetches its inputs, runs it, and packs what it yields.
#pragma once

#include "actors/role.hpp"
#include "nodes/selling/input_shelf.hpp"
#include "nodes/selling/live_output.hpp"
#include "nodes/selling/stall.hpp"

namespace gridmarket::nodes {

/// Any thread may call it.
class Workshop {
 public:
  Workshop(const Premises& premises, Depot& depot, const Asides& asides, TellRole tell);

  /// The listing for the resource, if it differs from the last one given. Throws InputError.
  std::shared_ptr<const Listing> relist();
  std::shared_ptr<const Listing> listing() const;
  double shared_load() const { return stall_.shared_load(); }

  /// Each start is answered by one WorkEnded.
  void start(const Work& work);
  void stop(const ContractId& contract);
  /// Stops all work, for a resource that has restarted and knows none of it.
  void abandon_all();

  void observe(const Fact& fact);
  void peek(Party buyer, const Peek& peek);
  /// For buyers that were out of reach, or have restarted.
  void repeat_headway();
  /// Kills the jobs that remain.
  void close();

 private:
  struct Assignment {
    Cause limit_cause = Cause::kTimeLimit;
    std::optional<ParcelId> inputs;
    /// While it waits for its inputs.
    std::optional<Job> unstarted;
    /// As its buyer was last told, if it could not run at once.
    std::optional<Headway::Phase> phase;
    /// No one will come for its yield.
    bool unwanted = false;
    LiveOutput live;
  };

  Job job_for(const Work& work, Order order);
  void stage_in(Job job, std::optional<ParcelId> inputs);
  void launch(const ContractId& contract, const std::optional<std::string>& failure);
  void on_start(const ContractId& contract);
  /// Call it with the lock held, so that a buyer hears of the phases in order.
  void enter(const ContractId& contract, Assignment& assignment, Headway::Phase phase);
  void on_end(JobEnd end);
  void conclude(const JobEnd& end);
  std::filesystem::path results_of(const ContractId& contract) const;
  template <class Step>
  void relay(const ContractId& contract, Step step);

  const Premises& premises_;
  Depot& depot_;
  const Asides& asides_;
  TellRole tell_;
  Errands errands_;
  InputShelf shelf_;
  mutable std::mutex mutex_;
  std::map<ContractId, Assignment> assignments_;
  std::shared_ptr<const Listing> listing_;
  Stall stall_;
};

}  // namespace gridmarket::nodes
