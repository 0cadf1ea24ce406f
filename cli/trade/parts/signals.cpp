#include "cli/trade/parts/signals.hpp"

#include <unistd.h>

#include <csignal>

namespace gridmarket::cli {
namespace {

sigset_t stop_signals() {
  sigset_t signals{};
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void hold_signals() {
  sigset_t signals = stop_signals();
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void await_stop_signal() {
  const sigset_t signals = stop_signals();
  int number = 0;
  sigwait(&signals, &number);
}

void raise_stop_signal() {
  kill(getpid(), SIGTERM);
}

}  // namespace gridmarket::cli
