// `gridmarket drain`: has the node finish its work and stop.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"

namespace gridmarket::cli {
namespace {

int run_drain(const FolderOption& folder) {
  try {
    return instruct(folder, nodes::DrainRequest{});
  } catch (const nodes::HungUp&) {
    // An idle node may stop before it has finished answering.
    return kSuccess;
  }
}

}  // namespace

Command drain_command() {
  const auto options = std::make_shared<FolderOption>();
  return {
      .name = "drain",
      .summary = "Take no more work, finish what runs, and stop the node",
      .example = "gridmarket drain",
      .options = {options->option()},
      .run = [options] { return run_drain(*options); },
  };
}

}  // namespace gridmarket::cli
