#include "nodes/hosting/backlog.hpp"

#include <algorithm>
#include <functional>

namespace gridmarket::nodes {

void Backlog::charge(Party peer, std::size_t messages, std::size_t bytes) {
  Burst& burst = bursts_[peer];
  if (is_handled(burst)) {
    burst = {};
  }
  burst.messages += messages;
  burst.bytes += bytes;
  std::copy(posted_.begin(), posted_.end(), burst.marks.begin());
}

bool Backlog::is_ahead(Party peer) const {
  const Burst* burst = find_in(bursts_, peer);
  return burst != nullptr &&
         (burst->messages >= kMostWaitingMessages || burst->bytes >= kMostWaitingBytes) &&
         !is_handled(*burst);
}

bool Backlog::is_handled(const Burst& burst) const {
  return std::equal(burst.marks.begin(), burst.marks.end(), handled_.begin(), std::less_equal{});
}

}  // namespace gridmarket::nodes
