// `gridmarket cancel`: stops a job.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"
#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {
namespace {

struct CancelOptions {
  FolderOption folder;
  std::string id;
};

int run_cancel(const CancelOptions& options) {
  return instruct(options.folder, nodes::CancelRequest{options.id});
}

}  // namespace

Command cancel_command() {
  const auto options = std::make_shared<CancelOptions>();
  return {
      .name = "cancel",
      .summary = "Stop a job; what has run is paid for",
      .example = "gridmarket cancel 7",
      .options = {{"ID", "", "A job or a whole array", &options->id}, options->folder.option()},
      .run = [options] { return run_cancel(*options); },
  };
}

}  // namespace gridmarket::cli
