// `gridmarket release`: gives up a reservation.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"
#include "nodes/control/reservation_requests.hpp"

namespace gridmarket::cli {
namespace {

struct ReleaseOptions {
  FolderOption folder;
  std::string id;
};

int run_release(const ReleaseOptions& options) {
  return instruct(options.folder, nodes::ReleaseRequest{parse_reservation_id(options.id)});
}

}  // namespace

Command release_command() {
  const auto options = std::make_shared<ReleaseOptions>();
  return {
      .name = "release",
      .summary = "Give up a reservation and stop its jobs; before its start, that is free",
      .example = "gridmarket release 5f0c2a9e41d7b386",
      .options = {{"ID", "", "As 'reserve' printed it", &options->id}, options->folder.option()},
      .run = [options] { return run_release(*options); },
  };
}

}  // namespace gridmarket::cli
