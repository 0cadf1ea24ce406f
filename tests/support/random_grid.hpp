// Seeded resources of ten kinds, and seeded conditions on them.
#pragma once

#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "market/matching/attributes.hpp"
#include "market/values/random.hpp"

namespace gridmarket::testing {

inline std::vector<Attributes> random_grid(std::size_t count, std::uint64_t seed) {
  constexpr std::array kSystems{"linux", "aix", "solaris", "hp-ux", "freebsd"};
  Random random = random_stream(seed, 0);
  std::vector<Attributes> grid(count);
  for (std::size_t i = 0; i < count; ++i) {
    Attributes& node = grid[i];
    node.set("name", fmt::format("node-{}", i));
    node.set("vendor", random_below(random, 2) == 0 ? "intel" : "amd");
    node.set("os", kSystems.at(random_below(random, kSystems.size())));
    node.set("processors", 1 << random_below(random, 7));
    node.set("memory", fmt::format("{}GB", 1 << random_below(random, 8)));
    node.set("disk", fmt::format("{}GB", 100 + random_below(random, 900)));
    node.set("clock", 1000 + random_below(random, 3000));
    for (const char* share : {"cpu_load", "memory_use", "disk_use"}) {
      node.set(share, fmt::format("{}%", random_below(random, 101)));
    }
    if (random_below(random, 4) == 0) {
      node.set("gpu.power", fmt::format("{}..300W", 100 * random_below(random, 4)));
    }
  }
  return grid;
}

inline std::string random_condition(Random& random, int depth) {
  if (depth > 0 && random_below(random, 4) > 0) {
    constexpr std::array kJoints{"and", "or", "and not", "or not"};
    const std::string left = random_condition(random, depth - 1);
    const std::string right = random_condition(random, depth - 1);
    return fmt::format("({} {} {})", left, kJoints.at(random_below(random, 4)), right);
  }
  constexpr std::array kRelations{"==", "!=", "<", "<=", ">", ">="};
  const char* equality = kRelations.at(random_below(random, 2));
  const char* relation = kRelations.at(random_below(random, kRelations.size()));
  const std::uint32_t step = random_below(random, 4);
  const std::array comparisons{
      fmt::format("os {} aix", equality),
      fmt::format("name {} node-{}", equality, step),
      fmt::format("memory {} {}..16GB", equality, step),
      fmt::format("memory {} {}GB", relation, 4 << step),
      fmt::format("cpu_load {} {}%", relation, 33 * step),
      fmt::format("gpu.power {} {}W", relation, 100 * step),
  };
  return comparisons.at(random_below(random, comparisons.size()));
}

}  // namespace gridmarket::testing
