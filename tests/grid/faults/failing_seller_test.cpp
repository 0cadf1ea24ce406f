// A real node that accepts every job, and can start none.
#include <doctest/doctest.h>

#include "support/grid/grid.hpp"

namespace gridmarket::testing {
namespace {

/// With a file where it unpacks inputs, it fails at once each job that has any.
std::filesystem::path spoil(const GridNode& seller) {
  return seller.write("../node/scratch/inputs", "");
}

}  // namespace

TEST_CASE("a cheap seller that fails every job is backed off from, and earns nothing") {
  constexpr int kItems = 100;
  Grid grid;
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  const GridNode& broken = grid.add("broken", {.cores = 4});
  const GridNode& sound = grid.add("sound", {.settings = "price = 2"});
  spoil(broken);
  buyer.write("in", "");
  const Exit exit = buyer.run({"submit", "--wait", "--array", "1-" + std::to_string(kItems),
                               "--input", "in", "--", "sleep", "0.01"});
  CHECK(exit.code == 0);

  int lost = 0;
  for (const nlohmann::json& task : buyer.json({"jobs"})) {
    CHECK(task["node"] == "sound");
    lost += task["attempts"].get<int>() - 1;
  }
  CHECK(lost > 0);
  CHECK(lost < kItems / 2);
  CHECK(buyer.settles_with(sound));
  CHECK(buyer.settles_with(broken));
  CHECK(broken.balance_with(buyer) == 0);
}

TEST_CASE("the only seller is tried again after it has failed, and the user hears why") {
  Grid grid;
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  const GridNode& seller = grid.add("seller");
  const std::filesystem::path obstacle = spoil(seller);
  buyer.write("in", "read");
  const std::string id = buyer.ask({"submit", "--input", "in", "--", "cat", "in"});
  REQUIRE(eventually([&] { return mentions(buyer.job(id).dump(), "backing off"); }));
  CHECK(mentions(buyer.job(id).dump(), "cannot fetch its inputs"));

  remove(obstacle);
  CHECK(buyer.ask({"logs", "--follow", id}) == "read");
  CHECK(buyer.pays_once(id, seller));
}

}  // namespace gridmarket::testing
