// `gridmarket cancel`: stops jobs, or items of an array.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"
#include "cli/trade/parts/job_calls.hpp"
#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {
namespace {

struct CancelOptions {
  FolderOption folder;
  std::vector<std::string> ids;
};

int run_cancel(const CancelOptions& options) {
  check_ids(options.folder.path(), options.ids);
  for (const std::string& id : options.ids) {
    instruct(options.folder, nodes::CancelRequest{id});
  }
  return kSuccess;
}

}  // namespace

Command cancel_command() {
  const auto options = std::make_shared<CancelOptions>();
  return {
      .name = "cancel",
      .summary = "Stop jobs or items; what has run is paid for",
      .example = "gridmarket cancel 7",
      .options = {{"ID...", "", "Jobs, or JOB.ITEM for one item of an array", &options->ids},
                  options->folder.option()},
      .run = [options] { return run_cancel(*options); },
  };
}

}  // namespace gridmarket::cli
