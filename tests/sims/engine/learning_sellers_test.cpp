// Prices that follow how a resource has traded, and what its rivals ask.
#include <doctest/doctest.h>

#include "support/scenario_builder.hpp"

namespace gridmarket::testing {
namespace {

/// The first resource's price at that time.
double price_at(const sims::Results& results, double seconds) {
  double price = 0;
  for (const sims::PricePoint& point : results.prices) {
    if (point.resource == sims::Scenario::resource_party(0) && point.time <= at(seconds)) {
      price = point.price.credits();
    }
  }
  return price;
}

ScenarioBuilder priced_by(const std::string& pricing, int cores = 1) {
  ScenarioBuilder builder("late-binding");
  builder.rules->pricing = pricing;
  builder.add_resource(cores, 1, 2).max_price = Price::from_credits(1000);
  return builder;
}

}  // namespace

TEST_CASE("a formula knows its revenue, refusals and declines since its price last changed") {
  ScenarioBuilder builder =
      priced_by("since_change < 100 ? previous : revenue + 0.1 * refusals + 0.01 * declines");
  builder.add_task(1, 15);
  builder.add_task(2, 10, 1, at(14));
  builder.add_task(3, 10, 1, at(15));
  builder.add_task(30, 10, 1, at(50)).budget = credits(19);
  builder.add_task(150, 3);
  builder.add_task(300, 1);
  const sims::Results results = builder.run();
  CHECK(price_at(results, 95) == 2);
  CHECK(price_at(results, 120) == 30.21);
  CHECK(price_at(results, 240) == 90.63);
}

TEST_CASE("a seller that follows its revenue climbs to the monopoly price") {
  ScenarioBuilder builder = priced_by(
      "since_change < 1000 ? previous : previous + "
      "((revenue / since_change >= earlier_rate) == (previous >= earlier_price) ? 0.5 : -0.5)",
      20);
  // Budgets are spread evenly from 0 to 16 a second, so revenue peaks at a price of 8.
  for (int task = 0; task < 4000; ++task) {
    builder.add_task(6.25 * task, 1, 1, at(6.25 * task + 2)).budget =
        credits(task * 37 % 160 / 10.0);
  }
  CHECK(std::abs(price_at(builder.run(), 24'000) - 8) <= 1);
}

TEST_CASE("a formula sees its rivals' posted prices") {
  ScenarioBuilder builder = priced_by("rival_lowest + rival_mean / 100");
  for (const char* pricing : {"time < 100 ? 4 : 8", "6"}) {
    builder.add_resource(1).max_price = Price::from_credits(10);
    auto own = std::make_shared<Rules>(*builder.rules);
    own->pricing = pricing;
    builder.scenario.resources.back().rules = own;
  }
  builder.add_task(200, 1);
  const sims::Results results = builder.run();
  CHECK(price_at(results, 50) == 4.05);
  CHECK(price_at(results, 150) == 6.07);
}

TEST_CASE("a zip seller does not take a rival's work for its owner as a sale") {
  ScenarioBuilder builder = priced_by("zip");
  builder.add_resource(1, 1, 500);
  builder.scenario.users[0].owns = sims::Scenario::resource_party(1);
  for (int task = 0; task < 20; ++task) {
    builder.add_task(20 * task, 5);
  }
  CHECK(price_at(builder.run(), 380) < 2 * 1.35);
}

TEST_CASE("a formula's random numbers follow the seed") {
  ScenarioBuilder builder = priced_by("random");
  builder.add_task(100, 1);
  const sims::Results first = builder.run();
  CHECK(price_at(first, 50) != price_at(first, 70));
  CHECK(price_at(first, 50) == price_at(builder.run(sims::Engine::kActors), 50));
  builder.scenario.seed = 2;
  CHECK(price_at(first, 50) != price_at(builder.run(), 50));
}

TEST_CASE("a clearing price settles where demand meets supply, and falls back when demand ends") {
  ScenarioBuilder builder = priced_by("clearing", 50);
  // Twice the work that fits, with budgets spread evenly from 0 to 80: half can pay 40.
  for (int task = 0; task < 4000; ++task) {
    builder.add_task(task, 100, 1, at(task + 400)).budget = credits(task * 37 % 80 * 100 + 50);
  }
  builder.add_task(6000, 1);
  const sims::Results results = builder.run();
  double mean = 0;
  int sold = 0;
  for (const sims::TaskResult& task : std::span(results.tasks).subspan(2000, 1600)) {
    if (task.outcome == Outcome::kOnTime) {
      mean += (task.price.credits() - mean) / ++sold;
    }
  }
  CHECK(sold == doctest::Approx(800).epsilon(0.05));
  CHECK(mean == doctest::Approx(40).epsilon(0.1));
  CHECK(price_at(results, 5999) == 2);
}

}  // namespace gridmarket::testing
