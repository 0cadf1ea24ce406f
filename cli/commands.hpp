// The list of subcommands.
#pragma once

#include <vector>

#include "cli/command.hpp"

namespace gridmarket::cli {

Command demo_command();
Command sim_command();
Command study_command();
Command trace_command();
Command match_command();
Command slurm_step_command();

/// In the order that help shows them.
std::vector<Command> all_commands();

}  // namespace gridmarket::cli
