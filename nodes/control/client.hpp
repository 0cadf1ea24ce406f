// A command's side of a request to its node.
#pragma once

#include <vector>

#include "nodes/control/line.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {

/// Throws std::runtime_error, saying how to start one, if no node runs in `folder`.
ControlLine call_node(const std::filesystem::path& folder, std::string_view name,
                      std::string_view request);

/// Nothing after the last. Throws what the node's handler threw, or HungUp.
std::optional<std::string> next_reply(ControlLine& line);

/// Calls `hear` with each reply as it comes.
template <class Request, class Hear>
void ask(const std::filesystem::path& folder, const Request& request, Hear hear) {
  ControlLine line = call_node(folder, Request::kName, encode(request));
  while (const auto reply = next_reply(line)) {
    hear(decode<typename Request::Reply>(*reply));
  }
}

template <class Request>
auto ask(const std::filesystem::path& folder, const Request& request) {
  std::vector<typename Request::Reply> replies;
  ask(folder, request, [&](auto reply) { replies.push_back(std::move(reply)); });
  return replies;
}

}  // namespace gridmarket::nodes
