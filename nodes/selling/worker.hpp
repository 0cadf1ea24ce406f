// Does the work that the resource accepts: fetches its inputs, runs it, and packs its outputs.
#pragma once

#include "actors/role.hpp"
#include "nodes/selling/input_cache.hpp"
#include "nodes/selling/listing_builder.hpp"
#include "nodes/selling/live_output.hpp"
#include "nodes/selling/tree_cache.hpp"

namespace gridmarket::nodes {

/// Any thread may call it.
class Worker {
 public:
  Worker(const NodeEnvironment& environment, JobBlobs& job_blobs, const HostMessages& host_messages,
         TellRole tell);

  /// The listing for the resource, if it differs from the last one given. Throws InputError.
  std::shared_ptr<const Listing> relist();
  std::shared_ptr<const Listing> listing() const;
  std::optional<MachineUse> remote_use() const { return listing_builder_.remote_use(); }

  /// As Context::start_work and Context::stop_work.
  TaskState start(const Work& work);
  void stop(const ContractId& contract);
  /// Stops all work, for a resource that has restarted and knows none of it.
  void abandon_all();

  void observe(const Fact& fact);
  void request_output(Party buyer, const OutputRequest& request);
  void give_input(Party buyer, const InputPiece& piece);
  /// Asks again for the standard input that jobs are waiting for, in case a request was lost.
  void repeat_input_requests();
  /// Kills the jobs that remain.
  void close();

 private:
  struct ActiveWork {
    Cause limit_cause = Cause::kTimeLimit;
    /// Its inputs and its checkpoint, a tree for each of its mounts, and how many of all those have
    /// yet to come.
    std::vector<BlobId> borrowed;
    std::vector<TreeKey> trees;
    int awaited = 0;
    /// The job, for as long as it waits for its inputs.
    std::optional<Job> unstarted;
    /// It did not run at once, so the resource is waiting to hear that it does.
    bool delayed = false;
    /// Its contract has closed, so no buyer will fetch its output.
    bool unwanted = false;
    LiveOutput live;
    std::shared_ptr<InputFeed> feed;
  };

  Job job_for(const Work& work, CommandSpec command_spec);
  TaskState stage_in(Job job, std::vector<BlobId> blobs, BlobId checkpoint,
                     const std::vector<SharedTree>& trees);
  void on_inputs(const ContractId& contract, const TransferStatus& status);
  void launch(const ContractId& contract);
  void on_queued(const ContractId& contract, const std::string& reason);
  void on_start(const ContractId& contract);
  void on_end(JobEnd end);
  void conclude(const JobEnd& end);
  std::filesystem::path results_of(const ContractId& contract) const;
  template <class Step>
  void relay(const ContractId& contract, Step step);

  const NodeEnvironment& environment_;
  JobBlobs& job_blobs_;
  const HostMessages& host_messages_;
  TellRole tell_;
  TaskPool pool_;
  InputCache cache_;
  TreeCache tree_cache_;
  mutable std::mutex mutex_;
  std::map<ContractId, ActiveWork> active_;
  std::shared_ptr<const Listing> listing_;
  ListingBuilder listing_builder_;
};

}  // namespace gridmarket::nodes
