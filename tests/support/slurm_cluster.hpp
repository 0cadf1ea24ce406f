// A real Slurm with one machine of four cores, on loopback and in a temporary folder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace gridmarket::testing {

/// False where Slurm is not installed. Never false in CI.
bool slurm_installed();

/// Its partitions are "main" (the default), "short" (at most 4 minutes a job) and "urgent", whose
/// jobs pre-empt the others'. While it lives, SLURM_CONF leads this process and its children to it.
class SlurmCluster {
 public:
  SlurmCluster();
  ~SlurmCluster();

  /// Runs one of Slurm's commands, which must succeed, and gives what it printed.
  static std::string ask(const std::vector<std::string>& command);
  /// The numbers of the jobs in these states, such as "running,pending".
  static std::vector<std::string> jobs(const std::string& states);

  void stop_controller();
  void start_controller();

 private:
  Scratch folder_;
  std::optional<Process> munge_;
  std::optional<Process> controller_;
  std::optional<Process> machine_;
};

}  // namespace gridmarket::testing
