// Batch binding from end to end: who runs when, what each pays, and who gets the money.
#include <doctest/doctest.h>

#include <set>

#include "support/sketch.hpp"

namespace gridmarket::testing {
namespace {

/// Each of the tasks is its own user's, and takes 10 s.
void add_bidders(Sketch& sketch, const std::vector<double>& bids) {
  for (const double bid : bids) {
    const auto user = static_cast<std::uint32_t>(sketch.scenario.tasks.size());
    if (user > 0) {
      sketch.add_user();
    }
    sims::TaskSpec& task = sketch.add_task(0, 10);
    task.user = user;
    task.bid = Price::from_credits(bid);
  }
  sketch.scenario.check = true;
}

Sketch four_bidders(std::string_view preset, Duration latency = {}) {
  Sketch sketch(preset, latency);
  sketch.rules->pricing = "fixed";
  sketch.add_resource(1, 1, 5);
  add_bidders(sketch, {10, 40, 20, 30});
  return sketch;
}

std::vector<double> prices_paid(const sims::Results& results) {
  std::vector<double> prices;
  prices.reserve(results.tasks.size());
  for (const sims::TaskResult& task : results.tasks) {
    prices.push_back(task.price.credits());
  }
  return prices;
}

Money earned_by(const Sketch& sketch, const sims::Results& results, const std::string& name) {
  Money earned;
  for (const sims::Payment& payment : results.payments) {
    earned += sketch.scenario.name_of(payment.to) == name ? payment.amount : Money{};
    earned -= sketch.scenario.name_of(payment.from) == name ? payment.amount : Money{};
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
    Sketch sketch = four_bidders(preset);
    for (sims::TaskSpec& task : sketch.scenario.tasks) {
      task.estimate = kForever;
    }
    const sims::Results results = sketch.run();
    const Time first = results.tasks[1].period.start;
    CHECK(results.tasks[3].period.start == first + 10s);
    CHECK(results.tasks[2].period.start == first + 20s);
    CHECK(results.tasks[0].period.start == first + 30s);
    CHECK(earned_by(sketch, results, "r0") == credits(200));
  }
}

TEST_CASE("under first-price each pays its bid, and the seller keeps the posted price") {
  const Sketch sketch = four_bidders("metabroker");
  const sims::Results results = sketch.run();
  CHECK(prices_paid(results) == std::vector<double>{10, 40, 20, 30});
  CHECK(earned_by(sketch, results, "r0") == credits(200));
  CHECK(earned_by(sketch, results, "meta-broker") == credits(800));
}

TEST_CASE("under second-price each pays the next lower bid, and the last the posted price") {
  Sketch sketch = four_bidders("metabroker");
  sketch.rules->auction = "second-price";
  CHECK(prices_paid(sketch.run(sims::Engine::kActors)) == std::vector<double>{5, 30, 10, 20});
}

TEST_CASE("without an auction, a batch is served as it came, at the posted price") {
  Sketch sketch = four_bidders("metabroker");
  sketch.rules->auction = "none";
  const sims::Results results = sketch.run();
  CHECK(prices_paid(results) == std::vector<double>{5, 5, 5, 5});
  CHECK(std::ranges::is_sorted(results.tasks, {}, [](const auto& it) { return it.period.start; }));
}

TEST_CASE("a double auction clears at one price, and the rest bid again") {
  Sketch sketch("popcorn");
  sketch.add_resource(1, 1, 2);
  sketch.add_resource(1, 1, 6);
  add_bidders(sketch, {4, 20, 10});
  const sims::Results results = sketch.run();
  // Midway between the bid of 10 and the ask of 6; later, between 4 and 2.
  CHECK(prices_paid(results) == std::vector<double>{3, 8, 8});
  CHECK(results.tasks[0].period.start >= results.tasks[1].period.end);
  CHECK(results.tasks[0].reservation == kNoReservation);
}

TEST_CASE("a loser moves up when the work ahead of it ends early or is cancelled") {
  Sketch sketch = four_bidders("metabroker");
  sketch.scenario.tasks[1].length = 4s;
  sketch.scenario.cancellations.push_back({3, at(2)});
  const auto tasks = sketch.run().tasks;
  CHECK(tasks[3].outcome == Outcome::kCancelled);
  CHECK(tasks[3].cost == Money{});
  CHECK(tasks[2].period.start == tasks[1].period.start + 4s);
  CHECK(tasks[0].period.start == tasks[1].period.start + 14s);
}

TEST_CASE("a request that finds every match busy gets a reservation, which no later bid takes") {
  Sketch sketch("metabroker");
  sketch.add_resource(1, 1, 5);
  add_bidders(sketch, {0, 0, 99});
  sketch.scenario.tasks[1].submit = at(3);
  sketch.scenario.tasks[2].submit = at(6);
  const auto tasks = sketch.run().tasks;
  CHECK(tasks[1].reservation != kNoReservation);
  CHECK(tasks[1].period.start == tasks[0].period.end);
  CHECK(tasks[2].period.start == tasks[1].period.end);
}

TEST_CASE("a bid below the posted price, or beyond one's funds, is refused with that cause") {
  Sketch sketch("metabroker");
  sketch.add_resource(1, 1, 5);
  add_bidders(sketch, {4, 50});
  sketch.scenario.users[1].funds = credits(499);
  const auto tasks = sketch.run().tasks;
  CHECK(tasks[0].reason.cause == Cause::kPrice);
  CHECK(to_string(tasks[1].reason) == "its bid is beyond its user's funds");
}

TEST_CASE("work goes to the site of the best rank, although another is cheaper") {
  Sketch sketch("metabroker");
  sketch.add_resource(2, 1, 1).site = "small";
  sketch.add_resource(16, 1, 2).site = "large";
  sketch.add_task(0, 10);
  CHECK(sketch.run().tasks[0].resource == sims::Scenario::resource_party(1));
}

TEST_CASE("what a summary promises and no machine has is found at the next site") {
  Sketch sketch("metabroker");
  const auto add = [&](const char* site, int cores, const char* memory, const char* disk) {
    Listing& listing = sketch.add_resource(cores);
    listing.site = site;
    listing.attributes.set("memory", memory);
    listing.attributes.set("disk", disk);
  };
  add("large", 8, "64GB", "1GB");
  add("large", 8, "1GB", "64GB");
  add("small", 1, "64GB", "64GB");
  sketch.add_task(0, 10).brief = std::make_shared<const Brief>(
      Brief{.requirement = Requirement::parse("memory >= 32GB and disk >= 32GB")});
  CHECK(sketch.run().tasks[0].resource == sims::Scenario::resource_party(2));
}

TEST_CASE("each of several meta-brokers earns the premiums of its own sites") {
  Sketch sketch("metabroker");
  sketch.scenario.meta_brokers = 2;
  sketch.add_resource(1, 1, 5).site = "east";
  sketch.add_resource(1, 1, 5).site = "west";
  add_bidders(sketch, {6, 8});
  for (std::size_t place = 0; place < 2; ++place) {
    sketch.scenario.tasks[place].brief =
        std::make_shared<const Brief>(Brief{.sellers = {sims::Scenario::resource_party(place)}});
  }
  const sims::Results results = sketch.run();
  CHECK(earned_by(sketch, results, "meta-broker-1") == credits(10));
  CHECK(earned_by(sketch, results, "meta-broker-2") == credits(30));
}

}  // namespace gridmarket::testing
