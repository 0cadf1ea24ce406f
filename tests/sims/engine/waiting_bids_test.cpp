// The auctions that a seller holds among the tasks that wait for it, under late binding.
#include <doctest/doctest.h>

#include "support/scenario_builder.hpp"

namespace gridmarket::testing {
namespace {

/// One core at a fixed price of 1, and a user for each task.
class OneCore : public ScenarioBuilder {
 public:
  explicit OneCore(std::string_view preset = "late-binding") : ScenarioBuilder(preset) {
    rules->pricing = "fixed";
    scenario.check = true;
    add_resource(1);
  }

  sims::ScenarioTask& bid(double submit, double length, double credits, Time deadline = kNever) {
    const auto user = static_cast<std::uint32_t>(scenario.tasks.size());
    if (user > 0) {
      add_user();
    }
    sims::ScenarioTask& task = add_task(submit, length, 1, deadline);
    task.user = user;
    task.bid = Price::from_credits(credits);
    return task;
  }
};

double start_second(const sims::TaskResult& task) {
  return std::round(to_seconds(task.period.start));
}

}  // namespace

TEST_CASE("a later high bid passes earlier low ones, and pays the best bid that it beat") {
  OneCore market;
  market.bid(0, 10, 2);
  market.bid(1, 10, 3);
  market.bid(2, 10, 0);
  market.bid(3, 10, 4);
  market.bid(9, 10, 50);
  const auto tasks = market.run().tasks;
  for (const auto& [task, start, price] :
       {std::tuple(0, 0, 1), {4, 10, 4}, {3, 20, 3}, {1, 30, 1}, {2, 40, 1}}) {
    CAPTURE(task);
    CHECK(start_second(tasks[task]) == start);
    CHECK(tasks[task].price.credits() == doctest::Approx(price).epsilon(1e-4));
  }
}

TEST_CASE("a bid that can wait lets an urgent one pass, unless it is five times as high") {
  for (const auto& [patient_bid, urgent_outcome] :
       {std::pair(10, Outcome::kOnTime), {12, Outcome::kUnplaced}}) {
    OneCore market;
    market.bid(0, 10, 0);
    market.bid(1, 10, patient_bid, at(100));
    market.bid(2, 10, 3, at(20.5));
    const auto tasks = market.run().tasks;
    CHECK(tasks[1].outcome == Outcome::kOnTime);
    CHECK(tasks[2].outcome == urgent_outcome);
  }
}

TEST_CASE("a winner pays no more than its rival bid, and no less for a distant deadline") {
  for (const auto& [own_deadline, rival_deadline] :
       {std::pair(kNever, at(20.5)), {at(86'400), kNever}}) {
    OneCore market;
    market.bid(0, 10, 0);
    market.bid(1, 10, 30, own_deadline);
    market.bid(2, 10, 5, rival_deadline);
    CHECK(market.run().tasks[1].price.credits() == doctest::Approx(5));
  }
}

TEST_CASE("a wide bid that cannot use an idle core does not set its price") {
  ScenarioBuilder builder("late-binding");
  builder.rules->pricing = "fixed";
  builder.add_resource(4);
  builder.add_user();
  builder.add_task(0, 100, 3);
  builder.add_task(1, 10, 4).bid = Price::from_credits(50);
  sims::ScenarioTask& narrow = builder.add_task(5, 10);
  narrow.user = 1;
  narrow.bid = Price::from_credits(40);
  const sims::TaskResult result = builder.run().tasks[2];
  CHECK(start_second(result) == 5);
  CHECK(result.price.credits() == 1);
}

TEST_CASE("a user's own bids do not raise its price") {
  OneCore market;
  for (int task = 0; task < 400; ++task) {
    market.add_task(0, 10).bid = Price::from_credits(20);
  }
  CHECK(market.run().revenue == credits(4000));
}

TEST_CASE("a bid of the posted price is the same as none") {
  for (const std::string preset : {"late-binding", "spot", "popcorn", "metabroker"}) {
    INFO(preset);
    OneCore market(preset);
    for (int task = 0; task < 6; ++task) {
      market.bid(2 * task, 10, task % 2);
    }
    const sims::Results results = market.run();
    CHECK(std::ranges::is_sorted(results.tasks, {}, start_second));
    CHECK(results.revenue == credits(60));
  }
}

TEST_CASE("a bid that could never be paid, or is below every price, is refused") {
  OneCore market;
  market.bid(0, 10, 0.5);
  market.bid(0, 10, 50);
  market.scenario.users[1].funds = credits(499);
  const auto tasks = market.run().tasks;
  CHECK(tasks[0].reason.cause == Cause::kPrice);
  CHECK(to_string(tasks[1].reason) == "its bid is beyond its user's funds");
}

TEST_CASE("bids below the posted price hold up nobody, and are called once it falls") {
  OneCore market;
  market.rules->pricing = "time < 100 ? 3 : 1";
  market.scenario.check = false;
  for (int task = 0; task < 1100; ++task) {
    market.add_task(0, 1).bid = Price::from_credits(2);
  }
  market.add_task(5, 1);
  const auto tasks = market.run().tasks;
  CHECK(start_second(tasks.back()) == 5);
  CHECK(std::abs(start_second(tasks.front()) - 105) <= 5);
  CHECK(std::ranges::count(tasks, Outcome::kOnTime, &sims::TaskResult::outcome) == 1101);
}

TEST_CASE("a task that cannot pay is not called again until it can") {
  OneCore market;
  market.rules->pricing = "time < 10000 ? 3 : 1";
  market.bid(0, 10, 0).budget = credits(10);
  const sims::Results results = market.run();
  CHECK(std::abs(start_second(results.tasks[0]) - 10005) <= 5);
  CHECK(results.messages < 50);
}

TEST_CASE("in a continuous auction, a trade is at the price of the order that came first") {
  OneCore market;
  market.rules->auction = "continuous";
  market.bid(0, 10, 9);
  market.bid(1, 10, 3);
  market.bid(2, 10, 7);
  const auto tasks = market.run().tasks;
  CHECK(tasks[0].price.credits() == 1);
  CHECK(tasks[1].price.credits() == 3);
  CHECK(tasks[2].price.credits() == 7);
  CHECK(start_second(tasks[2]) == 10);
}

TEST_CASE("a seller's own auction prices the bids that come to it as adverts") {
  OneCore market;
  auto own = std::make_shared<Rules>(*market.rules);
  own->auction = "first-price";
  market.scenario.resources[0].rules = own;
  market.bid(0, 10, 9);
  CHECK(market.run().tasks[0].price.credits() == 9);
}

TEST_CASE("under spot, a higher bid evicts the lowest and pays it, and the evicted task is free") {
  OneCore market("spot");
  market.add_resource(1);
  market.bid(0, 100, 6, at(1000)).spec =
      std::make_shared<const TaskSpec>(TaskSpec{.sellers = {sims::Scenario::resource_party(0)}});
  market.bid(1, 100, 2, at(1000));
  market.bid(20, 10, 5);
  market.bid(21, 10, 1.5);
  market.scenario.retries = 0;
  const auto tasks = market.run().tasks;
  CHECK(tasks[0].attempts == 1);
  CHECK(start_second(tasks[2]) == 20);
  CHECK(tasks[2].price.credits() == 2);
  CHECK(tasks[1].attempts == 2);
  CHECK(start_second(tasks[1]) == 30);
  CHECK(tasks[1].cost == credits(150));
}

TEST_CASE("under spot, a task is evicted when the posted price passes its bid") {
  OneCore market("spot");
  market.rules->pricing = "time > 45 && time < 195 ? 3 : 1";
  market.bid(0, 100, 2);
  const sims::TaskResult task = market.run().tasks[0];
  CHECK(task.attempts == 2);
  CHECK(std::abs(start_second(task) - 200) <= 5);
  CHECK(task.cost == credits(100));
  for (const bool check : {true, false}) {
    market.scenario.check = check;
    CHECK(std::abs(to_seconds(market.run().fault_impact.wasted_work) - 50) < 5);
  }
}

TEST_CASE("under spot, a task is not evicted by the price that it has raised itself") {
  for (const std::string pricing : {"load", "clearing", "price + 2 * load + 0 * time"}) {
    INFO(pricing);
    OneCore market("spot");
    market.rules->pricing = pricing;
    market.bid(0, 100, 1.5);
    CHECK(market.run().tasks[0].attempts == 1);
  }
}

}  // namespace gridmarket::testing
