#include "cli/commands.hpp"

namespace gridmarket::cli {

std::vector<Command> all_commands() {
  return {
      demo_command(),       sim_command(),         study_command(),   explore_command(),
      trace_command(),      match_command(),       node_command(),    invite_command(),
      revoke_command(),     drain_command(),       run_command(),     submit_command(),
      wait_command(),       logs_command(),        cancel_command(),  retry_command(),
      jobs_command(),       reserve_command(),     release_command(), reservations_command(),
      peers_command(),      prices_command(),      balance_command(), ledger_command(),
      credit_command(),     backup_command(),      doctor_command(),  manual_command(),
      slurm_step_command(), study_batch_command(),
  };
}

}  // namespace gridmarket::cli
