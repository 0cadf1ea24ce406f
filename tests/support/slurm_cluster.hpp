// A real Slurm on loopback, with all its state in a temporary folder.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace gridmarket::testing {

/// False, with a message, where Slurm is not installed. Never false in CI.
bool slurm_installed();
/// False, with a message, unless the tests run as root. Slurm hides nothing from the user that it
/// runs as, and only root can start it as one user and a node as another.
bool slurm_can_hide();

struct SlurmSite {
  /// What slurm.conf says of each machine.
  std::vector<std::string> machines{"CPUs=4 RealMemory=8192"};
  /// More lines for slurm.conf.
  std::string configuration;
  /// Lua that the site runs on each submitted `job`.
  std::string job_submit;
  /// Whether slurmdbd runs and its limits are enforced. The node's user has the account "lab".
  bool accounting = false;
  /// The lines of gres.conf.
  std::string gres;
};

/// Its partitions are "main" (the default), "short" (at most 4 minutes a job), "hidden" and
/// "urgent", whose jobs pre-empt the others'. While it lives, SLURM_CONF leads this process and its
/// children to it.
class SlurmCluster {
 public:
  explicit SlurmCluster(const SlurmSite& site = {});
  ~SlurmCluster();

  /// Runs one of Slurm's commands, which must succeed, and gives what it printed.
  static std::string ask(const std::vector<std::string>& command);
  /// One field of squeue's for each job in these states, such as "running,pending".
  static std::vector<std::string> jobs(const std::string& states, const std::string& field = "%i");
  static void cancel_all();

  /// Who runs nodes: "nobody" if the tests run as root, and otherwise their own user.
  static std::string user();
  /// For NodePlan::program: gridmarket as that user, with the wrappers first on its PATH.
  std::filesystem::path program() const;
  /// Replaces a command in /usr/bin with a shell script, in which "$real" is the command itself.
  void wrap(const std::string& command, const std::string& script) const;
  /// The arguments of each call of a wrapped command, a line for each.
  std::string calls() const { return read_file(folder_ / "calls"); }

  void stop_controller();
  void start_controller();

 private:
  /// Gives the lines for slurm.conf.
  std::string start_accounting(int database_port, int port);

  Scratch folder_;
  /// The last to start is first.
  std::list<Process> daemons_;
  std::optional<Process> controller_;
};

}  // namespace gridmarket::testing
