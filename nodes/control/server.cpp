#include "nodes/control/server.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include "market/input_error.hpp"

namespace gridmarket::nodes {

void ControlServer::start(const std::filesystem::path& folder) {
  listener_ = listen_in_folder(folder);
  thread_ = std::thread([this] { take_calls(); });
}

void ControlServer::stop() {
  if (!thread_.joinable()) {
    return;
  }
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
  for (const Caller& caller : callers_) {
    shutdown(caller.line.descriptor(), SHUT_RDWR);
  }
  callers_.clear();
}

void ControlServer::take_calls() {
  while (true) {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket && errno == EINVAL) {
      return;
    }
    std::erase_if(callers_, [](const Caller& caller) { return caller.answered.load(); });
    if (!socket) {
      // Out of descriptors, most likely. The call waits in the queue.
      std::this_thread::sleep_for(100ms);
      continue;
    }
    const bool crowded = callers_.size() >= kMostCommands;
    Caller& caller = callers_.emplace_back(ControlLine(std::move(socket)));
    caller.thread = std::jthread([this, &caller, crowded] {
      answer(caller.line, crowded);
      caller.answered = true;
    });
  }
}

void ControlServer::answer(ControlLine& line, bool crowded) const {
  try {
    const ControlFrame outcome = outcome_of_call(line, crowded);
    line.send(outcome.kind, outcome.body);
    line.flush();
  } catch (const HungUp&) {
    shutdown(line.descriptor(), SHUT_RDWR);
  }
}

ControlFrame ControlServer::outcome_of_call(ControlLine& line, bool crowded) const {
  try {
    const std::string name = line.receive().body;
    ControlFrame request = line.receive();
    if (crowded) {
      throw std::runtime_error(fmt::format("the node is answering {} commands", kMostCommands));
    }
    const auto handler = handlers_.find(name);
    if (handler == handlers_.end()) {
      throw std::runtime_error("the node is of another version of gridmarket; restart it");
    }
    handler->second(std::move(request.body), line);
    return {ControlFrame::Kind::kDone};
  } catch (const InputError& error) {
    return {ControlFrame::Kind::kBadInput, error.what()};
  } catch (const std::exception& error) {
    return {ControlFrame::Kind::kFailure, error.what()};
  }
}

}  // namespace gridmarket::nodes
