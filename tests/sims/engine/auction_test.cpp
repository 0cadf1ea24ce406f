// Batch binding from end to end: who runs when, what each pays, and who gets the money.
#include <doctest/doctest.h>

#include <set>

#include "support/scenario_builder.hpp"

namespace gridmarket::testing {
namespace {

/// Each of the tasks is its own user's, and takes 10 s.
void add_bidders(ScenarioBuilder& builder, const std::vector<double>& bids) {
  for (const double bid : bids) {
    const auto user = static_cast<std::uint32_t>(builder.scenario.tasks.size());
    if (user > 0) {
      builder.add_user();
    }
    sims::ScenarioTask& task = builder.add_task(0, 10);
    task.user = user;
    task.bid = Price::from_credits(bid);
  }
  builder.scenario.check = true;
}

ScenarioBuilder four_bidders(std::string_view preset, Duration latency = {}) {
  ScenarioBuilder builder(preset, latency);
  builder.rules->pricing = "fixed";
  builder.rules->auction = "first-price";
  builder.add_resource(1, 1, 5);
  add_bidders(builder, {10, 40, 20, 30});
  return builder;
}

std::vector<double> prices_paid(const sims::Results& results) {
  std::vector<double> prices;
  prices.reserve(results.tasks.size());
  for (const sims::TaskResult& task : results.tasks) {
    prices.push_back(task.price.credits());
  }
  return prices;
}

Money earned_by(const ScenarioBuilder& builder, const sims::Results& results,
                const std::string& name) {
  Money earned;
  for (const sims::Payment& payment : results.payments) {
    earned += builder.scenario.name_of(payment.to) == name ? payment.amount : Money{};
    earned -= builder.scenario.name_of(payment.from) == name ? payment.amount : Money{};
  }
  return earned;
}

}  // namespace

TEST_CASE("four bidders run in order of bid, the losers under reservations") {
  for (const char* preset : {"metabroker", "late-binding"}) {
    for (const Duration latency : {0ms, 50ms}) {
      CAPTURE(preset);
      const auto tasks = four_bidders(preset, latency).run().tasks;
      const Time first = tasks[1].period.start;
      CHECK(tasks[3].period.start == first + 10s);
      CHECK(tasks[2].period.start == first + 20s);
      CHECK(tasks[0].period.start == first + 30s);
      CHECK(tasks[1].reservation == kNoReservation);
      const std::set ids{kNoReservation, tasks[0].reservation, tasks[2].reservation,
                         tasks[3].reservation};
      CHECK(ids.size() == 4);
    }
  }
}

TEST_CASE("bidders with no estimate, deadline or time limit also run in order of bid") {
  for (const char* preset : {"metabroker", "late-binding"}) {
    CAPTURE(preset);
    ScenarioBuilder builder = four_bidders(preset);
    for (sims::ScenarioTask& task : builder.scenario.tasks) {
      task.estimate = kForever;
    }
    const sims::Results results = builder.run();
    const Time first = results.tasks[1].period.start;
    CHECK(results.tasks[3].period.start == first + 10s);
    CHECK(results.tasks[2].period.start == first + 20s);
    CHECK(results.tasks[0].period.start == first + 30s);
    CHECK(earned_by(builder, results, "r0") == credits(200));
  }
}

TEST_CASE("under first-price each pays its bid, and the seller keeps the posted price") {
  const ScenarioBuilder builder = four_bidders("metabroker");
  const sims::Results results = builder.run();
  CHECK(prices_paid(results) == std::vector<double>{10, 40, 20, 30});
  CHECK(earned_by(builder, results, "r0") == credits(200));
  CHECK(earned_by(builder, results, "meta-broker") == credits(800));
}

TEST_CASE("under second-price each pays the next lower bid, and the last the posted price") {
  ScenarioBuilder builder = four_bidders("metabroker");
  builder.rules->auction = "second-price";
  CHECK(prices_paid(builder.run(sims::Engine::kActors)) == std::vector<double>{5, 30, 10, 20});
}

TEST_CASE("without an auction, a batch is served as it came, at the posted price") {
  ScenarioBuilder builder = four_bidders("metabroker");
  builder.rules->auction = "none";
  const sims::Results results = builder.run();
  CHECK(prices_paid(results) == std::vector<double>{5, 5, 5, 5});
  CHECK(std::ranges::is_sorted(results.tasks, {}, [](const auto& it) { return it.period.start; }));
}

TEST_CASE("a double auction clears at one price, and the rest bid again") {
  ScenarioBuilder builder("popcorn");
  builder.add_resource(1, 1, 2);
  builder.add_resource(1, 1, 6);
  add_bidders(builder, {4, 20, 10});
  const sims::Results results = builder.run();
  // Midway between the bid of 10 and the ask of 6; later, between 4 and 2.
  CHECK(prices_paid(results) == std::vector<double>{3, 8, 8});
  CHECK(results.tasks[0].period.start >= results.tasks[1].period.end);
  CHECK(results.tasks[0].reservation == kNoReservation);
}

TEST_CASE("a loser moves up when the work ahead of it ends early or is cancelled") {
  ScenarioBuilder builder = four_bidders("metabroker");
  builder.scenario.tasks[1].length = 4s;
  builder.scenario.cancellations.push_back({3, at(2)});
  const auto tasks = builder.run().tasks;
  CHECK(tasks[3].outcome == Outcome::kCancelled);
  CHECK(tasks[3].cost == Money{});
  CHECK(tasks[2].period.start == tasks[1].period.start + 4s);
  CHECK(tasks[0].period.start == tasks[1].period.start + 14s);
}

TEST_CASE("a request that finds every match busy gets a reservation, which no later bid takes") {
  ScenarioBuilder builder("metabroker");
  builder.add_resource(1, 1, 5);
  add_bidders(builder, {0, 0, 99});
  builder.scenario.tasks[1].submit = at(3);
  builder.scenario.tasks[2].submit = at(6);
  const auto tasks = builder.run().tasks;
  CHECK(tasks[1].reservation != kNoReservation);
  CHECK(tasks[1].period.start == tasks[0].period.end);
  CHECK(tasks[2].period.start == tasks[1].period.end);
}

TEST_CASE("a bid below the posted price, or beyond one's funds, is refused with that cause") {
  ScenarioBuilder builder("metabroker");
  builder.add_resource(1, 1, 5);
  add_bidders(builder, {4, 50});
  builder.scenario.users[1].funds = credits(499);
  const auto tasks = builder.run().tasks;
  CHECK(tasks[0].reason.cause == Cause::kPrice);
  CHECK(to_string(tasks[1].reason) == "its bid is beyond its user's funds");
}

TEST_CASE("work goes to the site of the best rank, although another is cheaper") {
  ScenarioBuilder builder("metabroker");
  builder.add_resource(2, 1, 1).site = "small";
  builder.add_resource(16, 1, 2).site = "large";
  builder.add_task(0, 10);
  CHECK(builder.run().tasks[0].resource == sims::Scenario::resource_party(1));
}

TEST_CASE("what a summary promises and no machine has is found at the next site") {
  ScenarioBuilder builder("metabroker");
  const auto add = [&](const char* site, int cores, const char* memory, const char* disk) {
    Listing& listing = builder.add_resource(cores);
    listing.site = site;
    listing.attributes.set("memory", memory);
    listing.attributes.set("disk", disk);
  };
  add("large", 8, "64GB", "1GB");
  add("large", 8, "1GB", "64GB");
  add("small", 1, "64GB", "64GB");
  builder.add_task(0, 10).spec = std::make_shared<const TaskSpec>(
      TaskSpec{.requirement = Requirement::parse("memory >= 32GB and disk >= 32GB")});
  CHECK(builder.run().tasks[0].resource == sims::Scenario::resource_party(2));
}

TEST_CASE("each of several meta-brokers earns the premiums of its own sites") {
  ScenarioBuilder builder("metabroker");
  builder.scenario.meta_brokers = 2;
  builder.add_resource(1, 1, 5).site = "east";
  builder.add_resource(1, 1, 5).site = "west";
  add_bidders(builder, {6, 8});
  for (std::size_t place = 0; place < 2; ++place) {
    builder.scenario.tasks[place].spec = std::make_shared<const TaskSpec>(
        TaskSpec{.sellers = {sims::Scenario::resource_party(place)}});
  }
  const sims::Results results = builder.run();
  CHECK(earned_by(builder, results, "meta-broker-1") == credits(10));
  CHECK(earned_by(builder, results, "meta-broker-2") == credits(30));
}

}  // namespace gridmarket::testing
