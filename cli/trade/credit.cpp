// `gridmarket credit`: sets how far the account with a peer may run.
#include "cli/commands.hpp"
#include "cli/trade/parts/instruction.hpp"
#include "cli/trade/parts/job_options.hpp"

namespace gridmarket::cli {
namespace {

struct CreditOptions {
  FolderOption folder;
  std::string peer;
  std::string limit;
};

int run_credit(const CreditOptions& options) {
  nodes::CreditRequest request{options.peer};
  parse_option("LIMIT", options.limit, request.limit);
  return instruct(options.folder, request);
}

}  // namespace

Command credit_command() {
  const auto options = std::make_shared<CreditOptions>();
  return {
      .name = "credit",
      .summary = "Set your credit limit with a peer; the lower of the two applies",
      .example = "gridmarket credit lab 10000000",
      .options =
          {
              {"PEER", "", "Its name or ID", &options->peer},
              {"LIMIT", "", "In credits", &options->limit},
              options->folder.option(),
          },
      .run = [options] { return run_credit(*options); },
  };
}

}  // namespace gridmarket::cli
