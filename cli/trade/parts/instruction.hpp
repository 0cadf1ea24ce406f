// A request that changes something, and is answered only by notices.
#pragma once

#include "cli/notice.hpp"
#include "cli/trade/parts/node_folder.hpp"
#include "nodes/control/client.hpp"
#include "nodes/control/grid_requests.hpp"

namespace gridmarket::cli {

/// Returns the exit code.
template <class Request>
int instruct(const FolderOption& folder, const Request& request) {
  nodes::ask(folder.path(), request,
             [](const nodes::Notice& notice) { print_notice(notice.text); });
  return kSuccess;
}

}  // namespace gridmarket::cli
