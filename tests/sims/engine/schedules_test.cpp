// Each scheduler, through the whole protocol, against a schedule worked by hand.
#include <doctest/doctest.h>

#include "support/sketch.hpp"

namespace gridmarket::testing {
namespace {

using Spans = std::vector<std::pair<double, double>>;

Spans spans_of(const sims::Results& results) {
  Spans spans;
  for (const sims::TaskResult& task : results.tasks) {
    spans.emplace_back(to_seconds(task.period.start), to_seconds(task.period.end));
  }
  return spans;
}

Sketch one_resource(std::string scheduler, int cores, std::string admission = "always") {
  Sketch sketch;
  sketch.rules->scheduler = std::move(scheduler);
  sketch.rules->admission = std::move(admission);
  sketch.add_resource(cores);
  return sketch;
}

/// The third task fits beside the first but would delay the wide one; the fourth would not.
Sketch narrow_behind_wide(std::string scheduler) {
  Sketch sketch = one_resource(std::move(scheduler), 4);
  sketch.add_task(0, 100, 2);
  sketch.add_task(1, 50, 4);
  sketch.add_task(2, 200, 2);
  sketch.add_task(3, 90, 2);
  return sketch;
}

}  // namespace

TEST_CASE("time sharing slows every task by the load") {
  Sketch sketch = one_resource("time-shared", 1);
  sketch.add_task(0, 100);
  sketch.add_task(40, 20);
  const sims::Results results = sketch.run();
  CHECK(spans_of(results) == Spans{{0, 120}, {40, 80}});
  // At load 1 the price is 1.7 + 3^2 / 10, and sharing does not inflate the 20 s that are billed.
  CHECK(results.tasks[1].cost == credits(2.6 * 20));
}

TEST_CASE("round robin gives turns of one quantum") {
  Sketch sketch = one_resource("round-robin", 1);
  sketch.rules->quantum = 10s;
  sketch.add_task(0, 25);
  sketch.add_task(0, 10);
  sketch.add_task(0, 15);
  // A 0-10, B 10-20, C 20-30, A 30-40, C 40-45, A 45-50.
  CHECK(spans_of(sketch.run()) == Spans{{0, 50}, {10, 20}, {20, 45}});
}

TEST_CASE("first come, first served lets nobody pass a wide task") {
  CHECK(spans_of(narrow_behind_wide("fcfs").run()) ==
        Spans{{0, 100}, {100, 150}, {150, 350}, {150, 240}});
}

TEST_CASE("backfilling lets pass only what ends before the wide task's start") {
  CHECK(spans_of(narrow_behind_wide("backfill").run()) ==
        Spans{{0, 100}, {100, 150}, {150, 350}, {3, 93}});
}

TEST_CASE("late binding keeps its earliest start for a wide task") {
  Sketch sketch = narrow_behind_wide("backfill");
  apply_preset(*sketch.rules, "late-binding");
  CHECK(spans_of(sketch.run()) == Spans{{0, 100}, {100, 150}, {150, 350}, {3, 93}});
}

TEST_CASE("earliest deadline first takes an urgent task that first come must refuse") {
  for (const std::string scheduler : {"edf", "fcfs"}) {
    Sketch sketch = one_resource(scheduler, 1, "guarantee");
    sketch.add_task(0, 10, 1, at(10));
    sketch.add_task(1, 10, 1, at(100));
    sketch.add_task(2, 10, 1, at(20));
    const sims::Results results = sketch.run();
    CHECK(results.tasks[1].period.start == at(scheduler == "edf" ? 20 : 10));
    CHECK(results.tasks[2].outcome == (scheduler == "edf" ? Outcome::kOnTime : Outcome::kUnplaced));
  }
}

TEST_CASE("the guarantee refuses a task that would make an accepted one late") {
  Sketch sketch = one_resource("time-shared", 1, "guarantee");
  sketch.add_task(0, 100, 1, at(110));
  sketch.add_task(0, 50, 1, at(1000));
  // Sharing from t ends the first at 200 - t, so the retry at 90 misses by the rounding margin.
  CHECK(spans_of(sketch.run()) == Spans{{0, 105}, {95, 150}});
}

TEST_CASE("a task that outruns its estimate is stopped, fails, and pays for the time it ran") {
  Sketch sketch = one_resource("fcfs", 1);
  sketch.add_task(0, 100).estimate = 60s;
  const sims::TaskResult task = sketch.run().tasks[0];
  CHECK(task.outcome == Outcome::kFailed);
  CHECK(task.reason.cause == Cause::kTimeLimit);
  CHECK(task.cost == credits(60));
}

TEST_CASE("staging takes size over bandwidth, and is not billed") {
  Sketch sketch("dirssg");
  sketch.add_resource(1).bandwidth = 1e6;
  sketch.add_task(0, 100).brief =
      std::make_shared<Brief>(Brief{.input = {5'000'000}, .output = {2'000'000}});
  const sims::Results results = sketch.run();
  CHECK(spans_of(results) == Spans{{5, 105}});
  CHECK(results.payments.at(0).time == at(107));
  CHECK(results.payments.at(0).amount == credits(100));
}

}  // namespace gridmarket::testing
