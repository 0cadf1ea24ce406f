#include "market/matching/qos.hpp"

#include <doctest/doctest.h>

#include "support/described.hpp"

namespace gridmarket {
namespace {

std::vector<Attributes> qos_grid() {
  return {testing::described({{"name", "a"}, {"os", "linux"}, {"memory", "2GB"}, {"delay", "5ms"}}),
          testing::described({{"name", "b"}, {"os", "linux"}, {"memory", "12GB"}}),
          testing::described({{"name", "c"}, {"os", "Linux"}, {"memory", "3GB"}}),
          testing::described({{"name", "d"}, {"os", "aix"}, {"memory", "7GB"}})};
}

}  // namespace

TEST_CASE("QoS distance is the mean over the attributes that both sides have") {
  const auto resources = qos_grid();
  const AttributeTable grid(resources);
  CHECK(qos_distance(resources[0], resources[2], grid) == doctest::Approx((0 + 0.1) / 2));
  CHECK(qos_distance(resources[0], resources[3], grid) == doctest::Approx((1 + 0.5) / 2));
  CHECK(qos_distance(resources[0], {}, grid) == 1);
  CHECK(resource_pools(grid, 0.1) == std::vector<std::vector<std::size_t>>{{0, 2}, {1}, {3}});
}

TEST_CASE("kAPAC refuses a crowd of similar requests, and one whose neighbours are busy") {
  const auto resources = qos_grid();
  const AttributeTable grid(resources);
  const Attributes request = qos_wanted_by(Requirement::parse("os == linux and memory >= 2GB"));
  const auto decide = [&](const std::vector<const Attributes*>& waiting, SlotAvailability nearest,
                          SlotAvailability next) {
    const std::vector<SlotAvailability> slots{nearest, {1}, next, {1}};
    return decide_kapac(request, waiting, grid, slots, {.neighbours = 2});
  };
  CHECK(decide({&request, &resources[3]}, {1}, {1}) == KapacVerdict::kAccept);
  CHECK(decide({&request, &resources[2]}, {1}, {1}) == KapacVerdict::kTooManySimilar);
  CHECK(decide({}, {1}, {0}) == KapacVerdict::kUnavailable);
  // The one used more recently counts for more: 1 ÷ (1 + ½).
  CHECK(decide({}, {1}, {0, 60s}) == KapacVerdict::kAccept);
}

}  // namespace gridmarket
