#include "cli/commands.hpp"
#include "nodes/execution/slurm_executor.hpp"

namespace gridmarket::cli {

Command slurm_step_command() {
  return {.name = "slurm-step",
          .summary = "Serve a node inside a Slurm allocation (the node runs this itself)",
          .example = "srun gridmarket slurm-step",
          .run =
              [] {
                nodes::serve_slurm_step();
                return kSuccess;
              },
          .hidden = true};
}

}  // namespace gridmarket::cli
