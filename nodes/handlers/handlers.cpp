#include "nodes/handlers/handlers.hpp"

namespace gridmarket::nodes {
namespace {

/// Only a role that failed with the message in hand takes this long.
constexpr Duration kConfirmationPatience = 60s;

}  // namespace

void open_to_commands(Node& node) {
  ControlServer& server = node.control;
  open_member_handler(server, node);
  open_account_handler(server, node);
  open_submit_handler(server, node);
  open_job_handler(server, node);
  open_retry_handler(server, node);
  open_wait_handler(server, node);
  open_log_handler(server, node);
  open_reservation_handler(server, node);
  server.start(node.environment.folder.path());
}

void tell_and_confirm(Node& node, RoleKind role, Message message, JobId job,
                      const std::function<bool()>& is_done, std::optional<std::uint32_t> item) {
  JobNotifier::Subscription news(node.notifier, job, item);
  const Time last = node.environment.clock.now() + kConfirmationPatience;
  node.tell(role, std::move(message));
  while (!is_done()) {
    node.journal.check();
    if (node.environment.clock.now() > last) {
      throw std::runtime_error("the node did not record the request; see its log");
    }
    news.await(kHandlerPollInterval);
  }
}

}  // namespace gridmarket::nodes
