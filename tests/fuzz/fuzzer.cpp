// libFuzzer's way into the target that FUZZ_TARGET names, for FUZZ_SECONDS of CPU time. Its seeds
// go into the folder FUZZ_CORPUS.
#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

#include "fuzz/target.hpp"

namespace gridmarket::testing {
namespace {

std::string fuzzer_setting(const char* name) {
  const char* value = std::getenv(name);
  insist(value != nullptr, "the FUZZ_ variables are set, as scripts/fuzz sets them");
  return value;
}

FuzzTarget named_target() {
  const auto targets = fuzz_targets();
  const auto* named = std::ranges::find(targets, fuzzer_setting("FUZZ_TARGET"), &FuzzTarget::name);
  insist(named != targets.end(), "FUZZ_TARGET names a target");
  return *named;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::filesystem::path corpus = fuzzer_setting("FUZZ_CORPUS");
  int number = 0;
  for (const std::string& seed : named_target().seeds()) {
    std::ofstream(corpus / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const FuzzTarget target = named_target();
  target.accepts({reinterpret_cast<const char*>(bytes), size});
  // libFuzzer's own limit is on wall time. This signal asks it to finish.
  static const std::clock_t limit = std::stol(fuzzer_setting("FUZZ_SECONDS")) * CLOCKS_PER_SEC;
  if (std::clock() >= limit) {
    std::raise(SIGUSR1);
  }
  return 0;
}

}  // namespace gridmarket::testing
