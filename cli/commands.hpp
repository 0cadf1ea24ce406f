// The list of subcommands.
#pragma once

#include <vector>

#include "cli/command.hpp"

namespace gridmarket::cli {

Command demo_command();
Command sim_command();
Command study_command();
Command explore_command();
Command trace_command();
Command match_command();
Command node_command();
Command invite_command();
Command revoke_command();
Command drain_command();
Command run_command();
Command submit_command();
Command wait_command();
Command logs_command();
Command cancel_command();
Command retry_command();
Command jobs_command();
Command reserve_command();
Command release_command();
Command reservations_command();
Command peers_command();
Command prices_command();
Command balance_command();
Command ledger_command();
Command credit_command();
Command backup_command();
Command doctor_command();
Command manual_command();
Command slurm_step_command();
Command study_batch_command();

/// In the order that help shows them.
std::vector<Command> all_commands();

}  // namespace gridmarket::cli
