#include "market/policies/colony.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/least_makespan.hpp"

namespace gridmarket {
namespace {

Duration makespan_of(const std::vector<ColonyPlacement>& placements) {
  return std::ranges::max(placements, {}, &ColonyPlacement::finish).finish;
}

}  // namespace

TEST_CASE("the colony comes within 5% of the optimal makespan on small cases") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random = random_stream(seed, 0);
    std::vector<ColonyResource> resources;
    std::vector<Duration> ends;
    for (std::uint64_t i = 0; i < 2 + seed % 3; ++i) {
      ends.emplace_back(random_below(random, 40) * 1s);
      resources.push_back({Party{i + 1}, 1, ends.back()});
    }
    std::vector<ColonyTask> tasks(6 + seed % 5);
    for (ColonyTask& task : tasks) {
      const Duration length = (10 + random_below(random, 140)) * 1s;
      for (std::size_t i = 0; i < resources.size(); ++i) {
        const double speed = seed % 2 == 0 ? static_cast<double>(i) : random_below(random, 5);
        task.run_times.emplace_back(at_speed(length, 1 + speed / 2));
      }
    }
    const Duration found = makespan_of(Colony({}).assign(tasks, resources, random));
    const Duration optimum = testing::least_makespan(tasks, ends);
    CAPTURE(seed);
    CHECK(found >= optimum - 1ms);
    CHECK(to_seconds(found) <= 1.05 * to_seconds(optimum));
  }
}

TEST_CASE("the colony respects cores, busy resources and tasks that fit nowhere") {
  const std::vector<ColonyResource> resources{{Party{1}, 4, 10s}, {Party{2}, 1, 0s}};
  const std::vector<ColonyTask> tasks{
      {3, {30s, 1s}}, {2, {20s, 1s}}, {8, {1s, 1s}}, {1, {std::nullopt, 25s}}};
  Random random = random_stream(1, 0);
  const auto placements = Colony({}).assign(tasks, resources, random);
  REQUIRE(placements.size() == 3);
  CHECK(placements[0].finish == 40s);
  CHECK(placements[1].task == 3);
  CHECK(placements[1].resource == 1);
  CHECK(placements[2].finish == 60s);
  CHECK(Colony({}).assign(tasks, {}, random).empty());
}

TEST_CASE("a resource that keeps finishing late loses work to its twin") {
  const std::vector<ColonyResource> twins{{Party{1}}, {Party{2}}};
  const std::vector<ColonyTask> tasks(8, {1, {10s, 10s}});
  Colony colony({});
  Random random = random_stream(1, 0);
  const auto on_first = [&] {
    return std::ranges::count(colony.assign(tasks, twins, random), 0, &ColonyPlacement::resource);
  };
  CHECK(on_first() == 4);
  for (int i = 0; i < 100; ++i) {
    colony.reinforce(Party{1}, 10s, 30s);
  }
  CHECK(on_first() == 2);
}

}  // namespace gridmarket
