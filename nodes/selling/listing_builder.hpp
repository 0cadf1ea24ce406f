// What a node has for sale: its back end, and the listing that describes it.
#pragma once

#include "nodes/execution/executor.hpp"
#include "nodes/execution/gpus.hpp"
#include "nodes/hosting/node_environment.hpp"
#include "nodes/machine.hpp"

namespace gridmarket::nodes {

SandboxSettings sandbox_settings_for(const std::filesystem::path& folder,
                                     const NodeSettings& settings);

class ListingBuilder {
 public:
  /// Where the sandbox cannot start, it sells to no one, and runs the owner's jobs without it.
  ListingBuilder(const NodeEnvironment& environment, JobEvents events);

  Executor& executor() { return *executor_; }
  /// Builds it from the settings, the back end and the roster. Call it from one thread at a time.
  Listing listing();
  /// How much of the back end anyone is using, if its jobs run on other machines.
  std::optional<MachineUse> remote_use() const;
  /// Kills the jobs that remain. No event comes after this.
  void close() { executor_.reset(); }

 private:
  void add_members(Listing& listing) const;

  const NodeEnvironment& environment_;
  Machine machine_;
  std::vector<Gpu> gpus_;
  bool owner_only_ = false;
  int most_cores_ = 0;
  std::unique_ptr<Executor> executor_;
};

}  // namespace gridmarket::nodes
