#include "nodes/desks/desks.hpp"

namespace gridmarket::nodes {
namespace {

/// Only a role that failed with the message in hand takes this long.
constexpr Duration kConfirmationPatience = 60s;

}  // namespace

void open_desks(ControlServer& server, Node& node) {
  open_member_desk(server, node);
  open_account_desk(server, node);
  open_submit_desk(server, node);
  open_job_desk(server, node);
  open_wait_desk(server, node);
  open_log_desk(server, node);
  open_reservation_desk(server, node);
}

void tell_and_confirm(Node& node, RoleKind role, Message message, JobId job,
                      const std::function<bool()>& is_done) {
  Bulletin::Subscription news(node.bulletin, job);
  const Time last = node.premises.clock.now() + kConfirmationPatience;
  node.tell(role, std::move(message));
  while (!is_done()) {
    node.journal.check();
    if (node.premises.clock.now() > last) {
      throw std::runtime_error("the node did not record the request; see its log");
    }
    news.await(kDeskGlance);
  }
}

}  // namespace gridmarket::nodes
