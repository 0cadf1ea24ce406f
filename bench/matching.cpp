// Times the matchmaker by every technique, and compares a batch with matching one at a time.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "market/matching/matchmaker.hpp"
#include "support/random_grid.hpp"

namespace gridmarket {
namespace {

constexpr std::array kBenchedTechniques{"exact", "assignment", "correlation", "regression",
                                        "weighted"};

template <class Work>
double median_milliseconds(const Work& work) {
  std::array<double, 21> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto taken = std::chrono::steady_clock::now() - start;
    time = std::chrono::duration<double, std::milli>(taken).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::vector<MatchRequest> varied_requests(std::size_t count, Random& random) {
  std::vector<MatchRequest> requests;
  while (requests.size() < count) {
    const int memory = 1 << random_below(random, 7);
    const int processors = 1 << random_below(random, 5);
    requests.push_back(
        MatchRequest::parse(fmt::format("memory >= {}GB and processors >= {} and os != aix; "
                                        "clock >= 3GHz weight 2, min cpu_load, max memory",
                                        memory, processors)));
  }
  return requests;
}

void time_techniques() {
  Random random = random_stream(1, 1);
  const std::vector<MatchRequest> ten = varied_requests(10, random);
  const MatchRequest broad = MatchRequest::parse(
      "memory >= 2GB and os != aix; clock >= 3GHz weight 2, min cpu_load, max memory");
  MatchRequest best_ten = broad;
  best_ten.limit = 10;

  const std::vector<Attributes> grid = testing::random_grid(100'000, 1);
  const AttributeTable small{std::span(grid).first(1600)};
  const AttributeTable large(grid);
  fmt::print("Milliseconds, median of 21\n");
  fmt::print("{:<12}{:>14}{:>22}{:>22}\n", "technique", "10 x 1,600", "1 x 100,000: best 10",
             "1 x 100,000: all");
  for (const char* technique : kBenchedTechniques) {
    const Matchmaker among_few(small, technique);
    const Matchmaker among_many(large, technique);
    fmt::print("{:<12}{:>14.2f}{:>22.2f}{:>22.2f}\n", technique,
               median_milliseconds([&] { return among_few.match_together(ten); }),
               median_milliseconds([&] { return among_many.match(best_ten); }),
               median_milliseconds([&] { return among_many.match(broad); }));
  }
  fmt::print("'all' ranks {} matches. Building the large table, once: {:.1f} ms\n",
             matches_in(Matchmaker(large, "exact").match(broad)).size(),
             median_milliseconds([&] { return AttributeTable(grid); }));
}

void compare_with_baseline() {
  constexpr int kSeeds = 20;
  const auto served = [](const std::vector<MatchResult>& results) {
    return std::ranges::count_if(results, [](const auto& one) { return !matches_in(one).empty(); });
  };
  fmt::print("\nRequests served by 100 resources, mean of {} seeds\n", kSeeds);
  fmt::print("{:<12}{:>14}{:>14}\n", "requests", "together", "in turn");
  for (const std::size_t count : {10, 40, 70}) {
    double together = 0;
    double in_turn = 0;
    for (int seed = 1; seed <= kSeeds; ++seed) {
      Random random = random_stream(seed, 1);
      const std::vector<MatchRequest> requests = varied_requests(count, random);
      const std::vector<Attributes> grid = testing::random_grid(100, seed);
      const AttributeTable table(grid);
      const Matchmaker matchmaker(table, "assignment");
      together += static_cast<double>(served(matchmaker.match_together(requests)));
      in_turn += static_cast<double>(served(matchmaker.match_in_turn(requests)));
    }
    fmt::print("{:<12}{:>14.1f}{:>14.1f}\n", count, together / kSeeds, in_turn / kSeeds);
  }
}

}  // namespace
}  // namespace gridmarket

int main() {
  gridmarket::time_techniques();
  gridmarket::compare_with_baseline();
}
