#include "nodes/execution/conduit_wait.hpp"

#include <array>
#include <stdexcept>

namespace gridmarket::nodes {

ConduitWait::ConduitWait(Conduit& conduit, const StopSignal& stop, Duration time, const char* name)
    : conduit_(conduit),
      stop_(stop),
      deadline_(this_instant() + time + kConduitPatience),
      name_(name) {}

ConduitFrame ConduitWait::next() {
  while (true) {
    if (const std::optional<ConduitFrame> frame = conduit_.next()) {
      return *frame;
    }
    std::array<pollfd, 2> watched{
        {{conduit_.descriptor(), POLLIN, 0}, {stop_.descriptor(), POLLIN, 0}}};
    if (!await_any(watched, deadline_)) {
      throw std::runtime_error(name_ + std::string(" stopped answering"));
    }
    if (watched[1].revents != 0) {
      heed_wish();
    }
    if (watched[0].revents != 0 && !conduit_.read()) {
      throw std::runtime_error(name_ + std::string(" went away"));
    }
  }
}

void ConduitWait::heed_wish() {
  stop_.quieten();
  if (stop_.wish() == StopSignal::Wish::abandon) {
    throw std::runtime_error("the node is stopping");
  }
  if (stop_.wish() == StopSignal::Wish::stop && !std::exchange(sent_stop_, true)) {
    conduit_.send(Note::stop);
    deadline_ = this_instant() + kConduitPatience;
  }
}

}  // namespace gridmarket::nodes
