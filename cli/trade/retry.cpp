// `gridmarket retry`: runs again what did not succeed.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"
#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {
namespace {

struct RetryOptions {
  FolderOption folder;
  nodes::RetryRequest request;
};

}  // namespace

Command retry_command() {
  const auto options = std::make_shared<RetryOptions>();
  return {
      .name = "retry",
      .summary = "Run again the items of a job that did not succeed, and then what waited on it",
      .example = "gridmarket retry 7",
      .options = {{"ID", "", "A job that has ended", &options->request.id},
                  options->folder.option()},
      .run = [options] { return instruct(options->folder, options->request); },
  };
}

}  // namespace gridmarket::cli
