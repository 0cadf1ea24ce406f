// Caps on memory and processor time, under which a limit that does not hold fails its test.
#pragma once

#include <doctest/doctest.h>

#include "support/process.hpp"

namespace gridmarket::testing {

inline std::vector<std::string> prlimit_with_caps() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  // A sanitizer maps terabytes.
  return {"prlimit", "--cpu=600"};
#else
  return {"prlimit", "--cpu=60", "--data=" + std::to_string(512 << 20)};
#endif
}

/// Puts the caps on a process that runs.
inline void cap(const Process& process) {
  std::vector<std::string> command = prlimit_with_caps();
  command.push_back("--pid=" + std::to_string(process.pid()));
  REQUIRE(Process(command).wait().code == 0);
}

/// Checks that the command, under the caps, takes its input for bad and gives these words.
inline void check_capped_refusal(std::vector<std::string> command,
                                 const std::filesystem::path& folder, const std::string& words) {
  const std::vector<std::string> caps = prlimit_with_caps();
  command.insert(command.begin(), caps.begin(), caps.end());
  const Exit exit = Process(command, folder).wait();
  INFO(words, " in: ", exit.err.substr(0, 400));
  CHECK(exit.code == 2);
  CHECK(exit.err.find(words) != std::string::npos);
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  all.reserve(text.size() * count);
  for (; count > 0; --count) {
    all += text;
  }
  return all;
}

}  // namespace gridmarket::testing
