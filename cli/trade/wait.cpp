// `gridmarket wait`: waits for jobs to end and for their outputs to land.
#include "cli/commands.hpp"
#include "cli/trade/parts/job_calls.hpp"
#include "cli/trade/parts/node_folder.hpp"

namespace gridmarket::cli {
namespace {

struct WaitOptions {
  FolderOption folder;
  std::vector<std::string> ids;
};

int run_wait(const WaitOptions& options) {
  check_ids(options.folder.path(), options.ids);
  int code = kSuccess;
  for (const std::string& id : options.ids) {
    code = std::max(code, report_conclusion(id, await_job(options.folder.path(), id)));
  }
  return code;
}

}  // namespace

Command wait_command() {
  const auto options = std::make_shared<WaitOptions>();
  return {
      .name = "wait",
      .summary = "Wait for jobs and their outputs; exit 1 unless all succeeded",
      .example = "gridmarket wait 7",
      .options = {{"ID...", "", "Jobs, or JOB.ITEM for one item of an array", &options->ids},
                  options->folder.option()},
      .run = [options] { return run_wait(*options); },
  };
}

}  // namespace gridmarket::cli
