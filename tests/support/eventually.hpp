// Waits for what another thread or process is to bring about.
#pragma once

#include <chrono>
#include <thread>

namespace gridmarket::testing {

/// Polls until `condition` holds. False if it still does not after `limit`.
template <class Condition>
bool eventually(const Condition& condition, std::chrono::seconds limit = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace gridmarket::testing
