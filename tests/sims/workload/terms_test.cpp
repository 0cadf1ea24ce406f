// How a task's value, budget and bid follow from a scenario and its log.
#include <doctest/doctest.h>

#include <algorithm>

#include "sims/scenario/load.hpp"
#include "sims/simulate.hpp"
#include "support/refusal.hpp"
#include "support/scratch.hpp"

namespace gridmarket::sims {
namespace {

/// Its rows are out of order. In order of submission, the first two tasks are worth 3 for each
/// core-second, the third has no value, and the last two bid for themselves.
struct ValuedLog {
  testing::Scratch folder;
  std::filesystem::path log = folder.write("jobs.csv",
                                           "user,submit,length,cores,value,budget,bid\n"
                                           "ann,4,10,1,50,20,4\n"
                                           "ann,0,10,2,60,,\n"
                                           "bob,1,10,1,30,15,\n"
                                           "ann,3,10,1,20,,4\n"
                                           "bob,2,10,1,,,\n");
  ScenarioSource source{folder.write("s.toml",
                                     "resource = [{ cores = 4 }]\n"
                                     "user = [{ name = 'ann' }]\n"
                                     "workload = { trace = 'jobs.csv' }\n")};

  Scenario with(std::vector<std::string> settings) const {
    return source.build({.settings = std::move(settings)});
  }
};

using Amounts = std::vector<double>;
constexpr double kNoLimit = -1;

Amounts bids_in(const Scenario& scenario) {
  Amounts bids(scenario.tasks.size());
  std::ranges::transform(scenario.tasks, bids.begin(),
                         [](const ScenarioTask& task) { return task.bid.credits(); });
  return bids;
}

Amounts budgets_in(const Scenario& scenario) {
  Amounts budgets(scenario.tasks.size());
  std::ranges::transform(scenario.tasks, budgets.begin(), [](const ScenarioTask& task) {
    return task.budget == Money::unlimited() ? kNoLimit : task.budget.credits();
  });
  return budgets;
}

Scenario generated_with(std::vector<std::string> settings) {
  return ScenarioSource::of_text("s.toml", R"(
    resource = [{ cores = 4 }]
    workload = { tasks_per_user = 4000, load = 1, worth = 4 })")
      .build({.settings = std::move(settings)});
}

}  // namespace

TEST_CASE_FIXTURE(ValuedLog, "a value is the budget and the bid, unless those are given") {
  const Scenario scenario = with({});
  CHECK(scenario.value_of(0)->amount.credits() == 60);
  CHECK(!scenario.value_of(2));
  CHECK(scenario.value_of(4)->amount.credits() == 50);
  CHECK(budgets_in(scenario) == Amounts{60, 15, kNoLimit, 20, 20});
  // Only a bid that the log gives with its own budget is left beyond that budget.
  CHECK(bids_in(scenario) == Amounts{3, 1.5, 0, 2, 4});
  CHECK(budgets_in(with({"workload.worth=7"})) == Amounts{140, 15, 70, 70, 20});

  const Scenario bare = with({"workload.bare=true"});
  CHECK(bare.value_of(0)->amount.credits() == 60);
  CHECK(bids_in(bare) == Amounts(5, 0));
  CHECK(budgets_in(bare) == Amounts(5, kNoLimit));
}

TEST_CASE_FIXTURE(ValuedLog, "a strategy bids for the tasks that have a value and no bid") {
  CHECK(bids_in(with({"workload.strategy=none"})) == Amounts{0, 0, 0, 2, 4});
  CHECK(bids_in(with({"workload.strategy=0.25 * value"})) == Amounts{0.75, 0.75, 0, 2, 4});
  CHECK(bids_in(with({"workload.strategy=Truthful", "user.ann.strategy=none"})) ==
        Amounts{0, 1.5, 0, 2, 4});
  // The value must pay for the whole estimate.
  CHECK(bids_in(with({"workload.strategy=truthful", "workload.estimate=2"}))[0] == 1.5);
  CHECK(bids_in(with({"workload.strategy=cores / 10 + estimate / 100 + slack / 1000 + time",
                      "workload.slack=4"})) == Amounts{0.304, 1.204, 0, 2, 4});
}

TEST_CASE_FIXTURE(ValuedLog, "a bid above the value raises the budget, unless that was given") {
  const Scenario scenario = with({"workload.strategy=1.5 * value"});
  CHECK(bids_in(scenario) == Amounts{4.5, 1.5, 0, 2, 4});
  CHECK(budgets_in(scenario) == Amounts{90, 15, kNoLimit, 20, 20});
}

TEST_CASE("a drawn bid is held to what the budget allows") {
  const Amounts bids = bids_in(generated_with({"workload.bid=[0, 10]", "workload.length=100"}));
  CHECK(std::ranges::max(bids) == 4);
  CHECK(std::ranges::count(bids, 4) == doctest::Approx(0.6 * 4000).epsilon(0.04));
}

TEST_CASE("zic bids are uniform between 0 and the value") {
  const Results results = simulate(generated_with(
      {"workload.strategy=zic", "resource.price=0", "workload.length=100", "workload.load=0.01"}));
  Amounts bids;
  for (const auto& [job, bid] : results.bids) {
    bids.push_back(bid.credits());
  }
  std::ranges::sort(bids);
  CHECK(bids.back() <= 4);
  for (const int quarter : {1, 2, 3}) {
    CHECK(bids[1000 * static_cast<std::size_t>(quarter)] == doctest::Approx(quarter).epsilon(0.04));
  }
}

TEST_CASE("each item of an array has the task's value") {
  const Scenario scenario =
      generated_with({"workload.array=3", "workload.tasks_per_user=2", "workload.decay=0.5"});
  REQUIRE(scenario.values.size() == 6);
  for (std::size_t place = 0; place < 6; ++place) {
    CHECK(scenario.values[place]->amount.credits() ==
          doctest::Approx(4 * to_seconds(scenario.tasks[place].length)));
    CHECK(scenario.values[place]->decay == 0.5);
  }
}

TEST_CASE("a strategy for tasks without values is noticed") {
  CHECK(generated_with({"workload.strategy=zic"}).notices.empty());
  CHECK(generated_with({"workload.strategy=zic", "workload.worth="})
            .notices.at(0)
            .find("no task has a value") != std::string::npos);
}

TEST_CASE_FIXTURE(ValuedLog, "bad values and strategies are refused with their place") {
  const auto check_refused = [&](const std::string& setting, const std::string& words) {
    testing::check_refusal(words, [&] { with({setting}); });
  };
  check_refused("user.ann.strategy=truthfull",
                "user.strategy: unknown strategy 'truthfull'; did you mean 'truthful'");
  check_refused("workload.strategy=0.8 * valeu",
                "workload.strategy: bid formula '0.8 * valeu': unknown variable 'valeu'");
  check_refused("workload.strategy=1 / time", "gives no finite bid for time = 0");
  check_refused("workload.decay=-1", "workload.decay: must not be negative");
  check_refused("resource.cost=-1", "resource.cost: must not be negative");
  check_refused("user.ann.length=5", "user.length: is for generated tasks");
  const auto bad = folder.write("bad.csv", "user,submit,length,value\nann,0,1,2\nann,0,1,-2\n");
  check_refused("workload.trace=" + bad.string(), "bad.csv:3: value: must not be negative");
}

}  // namespace gridmarket::sims
