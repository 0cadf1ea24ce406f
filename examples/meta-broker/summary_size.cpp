// The paper's first experiment: the bytes of a site's resources on the wire, raw and summarised.
#include <fmt/core.h>

#include <array>

#include "market/sellers/summary.hpp"
#include "market/values/random.hpp"
#include "protocols/archive.hpp"

namespace {

using namespace gridmarket;

/// Of ten kinds: five vendors by two systems.
Attributes random_machine(int number, Random& random) {
  static constexpr std::array kVendors{"AMD", "Intel", "IBM", "Sun", "ARM"};
  static constexpr std::array kSystems{"Linux", "AIX"};
  Attributes machine;
  machine.set("vendor", kVendors.at(number % kVendors.size()));
  machine.set("os", kSystems.at(number % kSystems.size()));
  machine.set("clock", fmt::format("{}MHz", 1200 + 200 * random_below(random, 10)));
  machine.set("memory", fmt::format("{}GB", 1 << random_below(random, 6)));
  machine.set("disk", fmt::format("{}GB", 80 << random_below(random, 4)));
  for (const char* use : {"cpu_load", "memory_use", "disk_use"}) {
    machine.set(use, static_cast<double>(random_below(random, 100)) / 100);
  }
  return machine;
}

}  // namespace

int main() {
  fmt::print("{:>9}{:>9}{:>16}{:>16}\n", "resources", "raw", "simple", "categorized");
  for (int count = 50; count <= 300; count += 50) {
    Random random = random_stream(1, 0);
    std::vector<Attributes> machines;
    std::vector<SummarizedResource> resources;
    machines.reserve(count);
    resources.reserve(count);
    for (int number = 0; number < count; ++number) {
      resources.push_back({&machines.emplace_back(random_machine(number, random)), 4, 2});
    }
    const std::size_t raw = encode(machines).size();
    fmt::print("{:9}{:9}", count, raw);
    for (const Aggregation aggregation : {Aggregation::kSimple, Aggregation::kCategorized}) {
      const std::size_t size = encode(summarize_site(resources, aggregation)).size();
      fmt::print("{:8} ({:4.1f}%)", size,
                 100.0 * static_cast<double>(size) / static_cast<double>(raw));
    }
    fmt::print("\n");
  }
}
