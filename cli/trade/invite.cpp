// `gridmarket invite`: makes a token with which one new node can join.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/notice.hpp"
#include "nodes/control/client.hpp"
#include "nodes/control/grid_requests.hpp"

namespace gridmarket::cli {
namespace {

struct InviteOptions {
  FolderOption folder;
  nodes::Rights rights;
};

int run_invite(const InviteOptions& options) {
  const nodes::Invitation invitation =
      nodes::ask(options.folder.path(), nodes::InviteRequest{options.rights}).at(0);
  for (const nodes::Notice& notice : invitation.notices) {
    print_notice(notice.text);
  }
  fmt::print("{}\n", invitation.token);
  return kSuccess;
}

}  // namespace

Command invite_command() {
  const auto options = std::make_shared<InviteOptions>();
  return {
      .name = "invite",
      .summary = "Print a token that lets one node join, within 24 hours",
      .example = "gridmarket invite --own",
      .options =
          {
              {"--admin", "", "The new member may invite and revoke", &options->rights.admin},
              {"--own", "", "It is your machine too, so jobs between the two are free",
               &options->rights.own},
              options->folder.option(),
          },
      .run = [options] { return run_invite(*options); },
  };
}

}  // namespace gridmarket::cli
