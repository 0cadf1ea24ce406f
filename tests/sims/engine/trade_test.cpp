// Choice, money and endings, through the whole protocol.
#include <doctest/doctest.h>

#include "support/scenario_builder.hpp"

namespace gridmarket::testing {

TEST_CASE("each selection picks its own best resource") {
  const auto choice = [](std::string selection) {
    ScenarioBuilder builder;
    builder.rules->selection = std::move(selection);
    builder.add_resource(1, 1, 2);
    builder.add_resource(1, 4, 4);
    builder.add_resource(1, 5, 10);
    builder.add_task(0, 100);
    return builder.scenario.name_of(builder.run().tasks[0].resource);
  };
  CHECK(choice("rate") == "r0");
  CHECK(choice("cost") == "r1");
  CHECK(choice("time") == "r2");
}

TEST_CASE("one task costs two messages a quote, and four for its contract") {
  ScenarioBuilder builder("dirssg", 50ms);
  builder.add_resource(1);
  builder.add_resource(1);
  builder.add_task(0, 10);
  const sims::Results one = builder.run();
  builder.add_task(100, 10);
  CHECK(builder.run().messages - one.messages == 2 * 2 + 4);
  CHECK(one.tasks[0].period.start == at(0.15));
}

TEST_CASE("a late result is delivered and unpaid") {
  ScenarioBuilder builder("nimrodg");
  builder.add_resource(1);
  builder.add_task(0, 100, 1, at(110));
  builder.add_task(0, 50, 1, at(1000));
  const sims::Results results = builder.run();
  CHECK(results.tasks[0].outcome == Outcome::kLate);
  CHECK(results.tasks[0].period.end == at(150));
  CHECK(results.revenue == credits(50));
}

TEST_CASE("a user stops buying when its funds are gone") {
  for (const char* preset : {"dirssg", "late-binding"}) {
    ScenarioBuilder builder(preset);
    builder.rules->pricing = "fixed";
    builder.add_resource(2);
    builder.scenario.users[0].funds = credits(250);
    for (int task = 0; task < 4; ++task) {
      builder.add_task(0, 100);
    }
    const sims::Results results = builder.run();
    CHECK(results.revenue == credits(200));
    CHECK(results.tasks[3].reason.cause == Cause::kFunds);
  }
}

TEST_CASE("a task waits for a price that its budget covers") {
  for (const char* preset : {"dirssg", "late-binding"}) {
    ScenarioBuilder builder(preset);
    builder.add_resource(2);
    builder.add_task(0, 100);
    builder.add_task(1, 10).budget = credits(12);
    builder.add_task(2, 10).budget = credits(9);
    const sims::Results results = builder.run();
    CHECK(results.tasks[1].period.start >= at(100));
    CHECK(results.tasks[1].cost == credits(10));
    CHECK(results.tasks[2].reason.cause == Cause::kBudget);
  }
}

TEST_CASE("a task that no resource could run ends at once, with what rules it out") {
  ScenarioBuilder builder;
  builder.add_resource(4).attributes.set("os", "linux");
  builder.add_task(0, 10, 5);
  builder.add_task(0, 10).spec =
      std::make_shared<TaskSpec>(TaskSpec{Requirement::parse("os == aix")});
  const sims::Results results = builder.run();
  CHECK(to_string(results.tasks[0].reason) == "no resource has that many cores");
  CHECK(to_string(results.tasks[1].reason) == "no resource meets 'os == aix'");
  CHECK(results.tasks[1].outcome == Outcome::kUnplaced);
}

TEST_CASE("a simulation ends even if a price never comes within reach") {
  for (const char* preset : {"dirssg", "late-binding"}) {
    ScenarioBuilder builder(preset);
    builder.rules->pricing = "price * 2";
    builder.add_resource(1);
    builder.add_task(0, 10).budget = credits(15);
    CHECK(builder.run().tasks[0].reason.cause == Cause::kBudget);
  }
}

TEST_CASE("a resource that quits finishes what it has, and gets no more") {
  ScenarioBuilder builder;
  builder.add_resource(4, 1, 1);
  builder.add_resource(4, 1, 10);
  builder.scenario.resources[0].leaves = at(50);
  builder.add_task(0, 100);
  builder.add_task(60, 10);
  builder.add_task(200, 10);
  const sims::Results results = builder.run();
  CHECK(builder.scenario.name_of(results.tasks[0].resource) == "r0");
  CHECK(builder.scenario.name_of(results.tasks[1].resource) == "r1");
  CHECK(builder.scenario.name_of(results.tasks[2].resource) == "r1");
}

TEST_CASE("a formula that gives no finite price stops either engine with its inputs") {
  ScenarioBuilder builder;
  builder.rules->pricing = "price / (1 - load)";
  builder.add_resource(1);
  builder.add_task(0, 10);
  for (const sims::Engine engine : {sims::Engine::kDirect, sims::Engine::kActors}) {
    CHECK_THROWS_WITH_AS(builder.run(engine), doctest::Contains("price = 1, load = 1"), InputError);
  }
}

}  // namespace gridmarket::testing
