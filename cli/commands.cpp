#include "cli/commands.hpp"

namespace gridmarket::cli {

std::vector<Command> all_commands() {
  return {
      trace_command(),
      match_command(),
      slurm_step_command(),
  };
}

}  // namespace gridmarket::cli
