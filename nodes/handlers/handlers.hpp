// The handlers at which a node answers its owner's requests, one for each subject.
#pragma once

#include "market/input_error.hpp"
#include "nodes/control/server.hpp"
#include "nodes/node.hpp"

namespace gridmarket::nodes {

void open_member_handler(ControlServer& server, Node& node);
void open_account_handler(ControlServer& server, Node& node);
void open_submit_handler(ControlServer& server, Node& node);
void open_job_handler(ControlServer& server, Node& node);
void open_retry_handler(ControlServer& server, Node& node);
void open_wait_handler(ControlServer& server, Node& node);
void open_log_handler(ControlServer& server, Node& node);
void open_reservation_handler(ControlServer& server, Node& node);

/// Starts answering on the control socket.
void open_to_commands(Node& node);

/// How long a handler waits before it looks whether its command is still there.
inline constexpr Duration kHandlerPollInterval = 250ms;

/// Tells a role something, and returns once the journal shows that it `is_done`. That is tried on
/// all news of `job`, and of its `item` if one is given. Throws if the journal fails first.
void tell_and_confirm(Node& node, RoleKind role, Message message, JobId job,
                      const std::function<bool()>& is_done, std::optional<std::uint32_t> item = {});

}  // namespace gridmarket::nodes
