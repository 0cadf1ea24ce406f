// Times the loading of a scenario or a log: bench_inputs FILE [KEY=VALUE]...
#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>

#include "sims/scenario/load.hpp"

int main(int argc, char** argv) try {
  if (argc < 2) {
    throw gridmarket::InputError("usage: bench_inputs FILE [KEY=VALUE]...");
  }
  const auto start = std::chrono::steady_clock::now();
  const auto scenario =
      gridmarket::sims::load_scenario(argv[1], {.settings{argv + 2, argv + argc}});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} tasks in {:.3f} s and {} MiB\n", scenario.tasks.size(), taken.count(),
             usage.ru_maxrss / 1024);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
