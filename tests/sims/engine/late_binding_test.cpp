// What makes late binding the default: it beats DIRSS-G on that paper's own grid.
#include <doctest/doctest.h>

#include "sims/scenario/load.hpp"
#include "sims/simulate.hpp"
#include "support/scratch.hpp"

namespace gridmarket::testing {
namespace {

struct Tally {
  double tasks = 0;
  double missed = 0;
  double work_on_time = 0;
  double paid = 0;
  double messages = 0;

  double mean_cost() const { return paid / (tasks - missed); }
};

Tally on_the_papers_grid(const std::string& preset, const std::vector<std::string>& settings) {
  const sims::ScenarioSource source(source_path("examples/dirssg.toml"));
  Tally tally;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const sims::Scenario scenario =
        source.build({.preset = preset, .seed = seed, .settings = settings});
    const sims::Results results = sims::simulate(scenario);
    for (std::size_t i = 0; i < results.tasks.size(); ++i) {
      const bool on_time = results.tasks[i].outcome == Outcome::kOnTime;
      ++tally.tasks;
      tally.missed += on_time ? 0 : 1;
      tally.work_on_time += on_time ? to_seconds(scenario.tasks[i].length) : 0;
    }
    tally.paid += results.revenue.credits();
    tally.messages += static_cast<double>(results.messages);
  }
  return tally;
}

}  // namespace

TEST_CASE("late binding misses far fewer deadlines than dirssg, at no greater cost") {
  const auto compare = [](const std::string& load, const std::string& latency) {
    INFO(load, " ", latency);
    const Tally theirs = on_the_papers_grid("dirssg", {load, latency});
    const Tally ours = on_the_papers_grid("late-binding", {load, latency});
    CHECK(ours.missed <= 0.15 * theirs.missed);
    CHECK(ours.work_on_time >= theirs.work_on_time);
    CHECK(ours.mean_cost() <= 1.05 * theirs.mean_cost());
    CHECK(ours.messages <= 25 * ours.tasks);
    return ours.missed / ours.tasks;
  };
  compare("workload.load=0.5", "latency=0");
  CHECK(compare("workload.load=1.08", "latency=0") <= 0.001);
  compare("workload.load=1.3", "latency=0.05");
}

}  // namespace gridmarket::testing
