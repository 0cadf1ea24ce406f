// For tests that run real jobs: whether the sandbox works here, and what the jobs leave behind.
#pragma once

#include <doctest/doctest.h>

#include <string>

namespace gridmarket::testing {

/// False where the kernel forbids the sandbox, with a message. Never false in CI.
bool sandbox_allowed();

/// A test's decorator that skips it unless the sandbox is allowed.
inline doctest::skip needs_sandbox() {
  return {!sandbox_allowed()};
}

/// How many processes on this machine have `word` among their arguments.
int processes_with(const std::string& word);

/// A number of seconds to sleep that no other process has among its arguments.
std::string unique_sleep();

}  // namespace gridmarket::testing
