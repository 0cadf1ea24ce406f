// Choice, money and endings, through the whole protocol.
#include <doctest/doctest.h>

#include "support/sketch.hpp"

namespace gridmarket::testing {

TEST_CASE("each selection picks its own best resource") {
  const auto choice = [](std::string selection) {
    Sketch sketch;
    sketch.rules->selection = std::move(selection);
    sketch.add_resource(1, 1, 2);
    sketch.add_resource(1, 4, 4);
    sketch.add_resource(1, 5, 10);
    sketch.add_task(0, 100);
    return sketch.scenario.name_of(sketch.run().tasks[0].resource);
  };
  CHECK(choice("rate") == "r0");
  CHECK(choice("cost") == "r1");
  CHECK(choice("time") == "r2");
}

TEST_CASE("one task costs two messages a quote, and four for its contract") {
  Sketch sketch("dirssg", 50ms);
  sketch.add_resource(1);
  sketch.add_resource(1);
  sketch.add_task(0, 10);
  const sims::Results one = sketch.run();
  sketch.add_task(100, 10);
  CHECK(sketch.run().messages - one.messages == 2 * 2 + 4);
  CHECK(one.tasks[0].period.start == at(0.15));
}

TEST_CASE("a late result is delivered and unpaid") {
  Sketch sketch("nimrodg");
  sketch.add_resource(1);
  sketch.add_task(0, 100, 1, at(110));
  sketch.add_task(0, 50, 1, at(1000));
  const sims::Results results = sketch.run();
  CHECK(results.tasks[0].outcome == Outcome::kLate);
  CHECK(results.tasks[0].period.end == at(150));
  CHECK(results.revenue == credits(50));
}

TEST_CASE("a user stops buying when its funds are gone") {
  for (const char* preset : {"dirssg", "late-binding"}) {
    Sketch sketch(preset);
    sketch.rules->pricing = "fixed";
    sketch.add_resource(2);
    sketch.scenario.users[0].funds = credits(250);
    for (int task = 0; task < 4; ++task) {
      sketch.add_task(0, 100);
    }
    const sims::Results results = sketch.run();
    CHECK(results.revenue == credits(200));
    CHECK(results.tasks[3].reason.cause == Cause::kFunds);
  }
}

TEST_CASE("a task waits for a price that its budget covers") {
  for (const char* preset : {"dirssg", "late-binding"}) {
    Sketch sketch(preset);
    sketch.add_resource(2);
    sketch.add_task(0, 100);
    sketch.add_task(1, 10).budget = credits(12);
    sketch.add_task(2, 10).budget = credits(9);
    const sims::Results results = sketch.run();
    CHECK(results.tasks[1].period.start >= at(100));
    CHECK(results.tasks[1].cost == credits(10));
    CHECK(results.tasks[2].reason.cause == Cause::kBudget);
  }
}

TEST_CASE("a task that no resource could run ends at once, with what rules it out") {
  Sketch sketch;
  sketch.add_resource(4).attributes.set("os", "linux");
  sketch.add_task(0, 10, 5);
  sketch.add_task(0, 10).brief = std::make_shared<Brief>(Brief{Requirement::parse("os == aix")});
  const sims::Results results = sketch.run();
  CHECK(to_string(results.tasks[0].reason) == "no resource has that many cores");
  CHECK(to_string(results.tasks[1].reason) == "no resource meets 'os == aix'");
  CHECK(results.tasks[1].outcome == Outcome::kUnplaced);
}

TEST_CASE("a simulation ends even if a price never comes within reach") {
  for (const char* preset : {"dirssg", "late-binding"}) {
    Sketch sketch(preset);
    sketch.rules->pricing = "price * 2";
    sketch.add_resource(1);
    sketch.add_task(0, 10).budget = credits(15);
    CHECK(sketch.run().tasks[0].reason.cause == Cause::kBudget);
  }
}

TEST_CASE("a resource that quits finishes what it has, and gets no more") {
  Sketch sketch;
  sketch.add_resource(4, 1, 1);
  sketch.add_resource(4, 1, 10);
  sketch.scenario.resources[0].leaves = at(50);
  sketch.add_task(0, 100);
  sketch.add_task(60, 10);
  sketch.add_task(200, 10);
  const sims::Results results = sketch.run();
  CHECK(sketch.scenario.name_of(results.tasks[0].resource) == "r0");
  CHECK(sketch.scenario.name_of(results.tasks[1].resource) == "r1");
  CHECK(sketch.scenario.name_of(results.tasks[2].resource) == "r1");
}

TEST_CASE("a formula that gives no finite price stops either engine with its inputs") {
  Sketch sketch;
  sketch.rules->pricing = "price / (1 - load)";
  sketch.add_resource(1);
  sketch.add_task(0, 10);
  for (const sims::Engine engine : {sims::Engine::kDirect, sims::Engine::kActors}) {
    CHECK_THROWS_WITH_AS(sketch.run(engine), doctest::Contains("load = 1,"), InputError);
  }
}

}  // namespace gridmarket::testing
