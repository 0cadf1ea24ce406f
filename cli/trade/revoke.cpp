// `gridmarket revoke`: ends a peer's membership.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"

namespace gridmarket::cli {
namespace {

struct RevokeOptions {
  FolderOption folder;
  std::string peer;
};

int run_revoke(const RevokeOptions& options) {
  return instruct(options.folder, nodes::RevokeRequest{options.peer});
}

}  // namespace

Command revoke_command() {
  const auto options = std::make_shared<RevokeOptions>();
  return {
      .name = "revoke",
      .summary = "Put a member out of the grid, for good",
      .example = "gridmarket revoke old-laptop",
      .options = {{"PEER", "", "Its name or ID", &options->peer}, options->folder.option()},
      .run = [options] { return run_revoke(*options); },
  };
}

}  // namespace gridmarket::cli
