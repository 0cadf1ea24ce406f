#include "cli/commands.hpp"

namespace gridmarket::cli {

std::vector<Command> all_commands() {
  return {
      demo_command(),  sim_command(),   study_command(),
      trace_command(), match_command(), slurm_step_command(),
  };
}

}  // namespace gridmarket::cli
