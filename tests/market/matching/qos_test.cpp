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
}

TEST_CASE("the nearest resources come first") {
  const auto resources = qos_grid();
  const auto nearest = nearest_first(resources[0], {&resources[3], &resources[1], &resources[2]});
  REQUIRE(nearest.size() == 3);
  CHECK(nearest[0].resource == 2);
  CHECK(nearest[1].resource == 1);
  CHECK(nearest[1].distance == doctest::Approx((0 + 1) / 2.0));
}

}  // namespace gridmarket
