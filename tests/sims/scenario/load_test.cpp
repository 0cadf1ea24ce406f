#include "sims/scenario/load.hpp"

#include <algorithm>
#include <future>

#include "support/refusal.hpp"
#include "support/scratch.hpp"

namespace gridmarket::sims {
namespace {

constexpr std::string_view kTwoSites = R"(latency = 0.05
[market]
scheduler = "fcfs"
quotes = 3
[[site]]
name = "far"
latency = "100ms"
bandwidth = "10MB/s"
[[resource]]
name = "big"
cores = 6
price = 2
site = "far"
scheduler = "edf"
attributes = { os = "linux", memory = "64GB" }
[[resource]]
name = "pc"
count = 2
cores = 2
[[user]]
name = "lab"
funds = 500
selection = "time"
[workload]
users = 3
tasks_per_user = 10
load = 1
slack = [1.5, 4]
)";

struct TwoSites {
  testing::Scratch folder;
  ScenarioSource source{folder.write("grid.toml", kTwoSites)};

  Scenario with(std::vector<std::string> settings) const {
    return source.build({.settings = std::move(settings)});
  }
  void check_refused(const std::string& setting, const std::string& message) const {
    testing::check_refusal(message, [&] { source.outline({.settings = {setting}}); });
  }
};

bool have_same_tasks(const Scenario& a, const Scenario& b) {
  const auto terms = [](const ScenarioTask& task) {
    return std::tuple(task.user, task.cores, task.submit, task.length, task.estimate, task.deadline,
                      task.budget, task.bid, or_blank(task.spec).input);
  };
  return std::ranges::equal(a.tasks, b.tasks, {}, terms, terms);
}

TEST_CASE_FIXTURE(TwoSites, "a scenario's parties inherit what they do not set") {
  const Scenario scenario = source.build();
  REQUIRE(scenario.resources.size() == 3);
  const Listing& big = *scenario.resources[0].listing;
  CHECK(big.max_price == Price::from_credits(6));
  CHECK(big.latency == 150ms);
  CHECK(big.bandwidth == 1e7);
  CHECK(big.memory.count == 64'000'000'000);
  CHECK(Requirement::parse("name == big and site == far and cores == 6").met_by(big.attributes));
  CHECK(scenario.resources[0].rules->scheduler == "edf");
  CHECK(scenario.resources[0].rules->quotes == 3);
  CHECK(scenario.resources[2].rules->scheduler == "fcfs");
  CHECK(scenario.resources[2].listing->name == "pc-2");
  CHECK(scenario.resources[2].listing->party == Party{3});
  CHECK(scenario.resources[2].listing->latency == 50ms);

  REQUIRE(scenario.users.size() == 3);
  CHECK(scenario.users[0].funds == Money::from_credits(500));
  CHECK(scenario.users[0].rules->selection == "time");
  CHECK(scenario.users[2].name == "user-2");
  CHECK(scenario.users[2].funds == Money::unlimited());
  CHECK(scenario.tasks.size() == 30);
}

TEST_CASE_FIXTURE(TwoSites, "without a preset, the slots that are not set are late binding's") {
  CHECK(source.outline().rules->binding == "late");
  CHECK(source.outline().rules->auction == "rolling");
  CHECK(with({"market.binding=on-arrival"}).rules->auction == "none");
  CHECK(with({"user.lab.binding=on-arrival"}).users[0].rules->auction == "none");
}

TEST_CASE_FIXTURE(TwoSites, "a preset refills the market's slots, and a set slot wins over it") {
  const Scenario scenario = with({"market.pricing=price * 2", "market.preset=nimrodg"});
  CHECK(scenario.rules->pricing == "price * 2");
  CHECK(scenario.rules->admission == "always");
  CHECK(scenario.rules->scheduler == "time-shared");
  CHECK(scenario.rules->quotes == 3);
  CHECK(scenario.resources[0].rules->scheduler == "edf");
  CHECK(scenario.notices.at(0).find("grid.toml:3: the preset replaces") != std::string::npos);
  CHECK(have_same_tasks(scenario, source.build()));
}

TEST_CASE_FIXTURE(TwoSites, "a setting reaches one named resource or all, or removes a key") {
  const Scenario scenario = with({"resource.price=7", "resource.pc.cores=5",
                                  "workload.slack=", "resource.big.attributes.os=AIX"});
  CHECK(scenario.resources[0].listing->base_price == Price::from_credits(7));
  CHECK(scenario.resources[1].listing->base_price == Price::from_credits(7));
  CHECK(scenario.resources[0].listing->cores == 6);
  CHECK(scenario.resources[1].listing->cores == 5);
  CHECK(scenario.resources[0].listing->attributes.text("os") == "AIX");
  CHECK(scenario.tasks[0].deadline == kNever);
}

TEST_CASE_FIXTURE(TwoSites, "bad changes are refused without making a task") {
  check_refused("workload.laod=1",
                "command line: unknown workload key 'laod'; did you mean 'load'");
  check_refused("markt.quotes=1", "did you mean 'market'");
  check_refused("resource.price=-1", "command line: resource.price: must not be negative");
  check_refused("resource.max_price=1.5", "below the price");
  check_refused("resource.huge.cores=1", "'huge'");
  check_refused("seed", "not KEY=VALUE");
  check_refused("latency.x=1", "has no key 'x'");
  check_refused("user.lab.name=pc-1", "another resource or user is named 'pc-1'");
  check_refused("resource.big.name=market", "kept for the market");
  check_refused("workload.requires=memroy > 1GB", "did you mean 'memory'");
  check_refused("workload.tasks_per_user=50000000", "over 100000000 tasks");
  check_refused("workload.distribution=parteo", "did you mean 'pareto'");
}

TEST_CASE_FIXTURE(TwoSites, "drawn terms stay within their bounds, and leave the rest alone") {
  const Scenario plain = source.build();
  const Scenario scenario = with({"workload.estimate=2", "workload.bid=[3,4]", "workload.worth=9"});
  for (std::size_t i = 0; i < plain.tasks.size(); ++i) {
    const ScenarioTask& task = scenario.tasks.at(i);
    const double length = to_seconds(task.length);
    CHECK(task.deadline == plain.tasks[i].deadline);
    CHECK(std::abs(to_seconds(task.deadline - task.submit) / length - 2.75) <= 1.25);
    CHECK(task.estimate == 2 * task.length);
    CHECK(std::abs(task.bid.credits() - 3.5) <= 0.5);
    CHECK(task.budget.credits() == doctest::Approx(9 * length));
  }
}

TEST_CASE_FIXTURE(TwoSites, "the resolved scenario reruns to the same grid and tasks") {
  const Scenario first = source.build(
      {.preset = "nimrodg",
       .seed = 77,
       .settings = {"resource.pc.speed=[0.5,2]", "workload.input_size=['1MB','9MB']"}});
  const Scenario again = load_scenario(folder.write("elsewhere/resolved.toml", first.resolved));
  CHECK(again.resolved == first.resolved);
  CHECK(have_same_tasks(first, ScenarioSource::of_text("resolved", first.resolved).build()));
  CHECK(first.resolved.find("threshold = 0.7\n") != std::string::npos);
  CHECK(have_same_tasks(first, again));
  CHECK(again.rules->pricing == "fixed");
  CHECK(again.resources[1].listing->speed == first.resources[1].listing->speed);
  CHECK(again.resources[1].listing->speed != again.resources[2].listing->speed);
}

TEST_CASE_FIXTURE(TwoSites, "threads that share a source get the tasks of their own seeds") {
  const auto build = [&](std::uint64_t seed) { return source.build({.seed = seed}); };
  auto one = std::async(std::launch::async, build, 1);
  auto two = std::async(std::launch::async, build, 2);
  CHECK(have_same_tasks(one.get(), source.build()));
  CHECK_FALSE(have_same_tasks(two.get(), source.build()));
}

TEST_CASE_FIXTURE(TwoSites, "a log replaces generated tasks, and can be scaled to a load") {
  const auto log = folder.write(
      "jobs.csv", "user,submit,length,cores,deadline\nx,10,100,4,\nlab,20,200,3,320\n");
  const Scenario as_logged = source.build({.trace = log});
  CHECK(as_logged.inputs == std::vector{folder / "grid.toml", log});
  CHECK(as_logged.tasks.at(0).deadline == kNever);
  CHECK(as_logged.tasks.at(1).submit == Time{20s});
  CHECK(as_logged.tasks.at(1).user == 0);

  // 1,000 core-seconds fill half of 10 cores for 200 s.
  const Scenario scaled = source.build({.trace = log, .settings = {"workload.load=0.5"}});
  CHECK(scaled.tasks.at(1).submit == Time{210s});
  CHECK(scaled.tasks.at(1).deadline == Time{510s});

  const auto odd = folder.write("odd.csv", "user,submit,length,requires\nx,0,1,gpus > 1\n");
  testing::check_refusal("odd.csv:2: ", [&] { source.build({.trace = odd}); });
}

TEST_CASE("a scenario's log is found beside it, and from its resolved copy") {
  const testing::Scratch folder;
  folder.write("in/jobs.csv", "user,submit,length\nx,0,10\n");
  const auto file = folder.write("in/a.toml", "[resource]\n[workload]\ntrace='jobs.csv'\nslack=3");
  const Scenario first = load_scenario(std::filesystem::relative(file));
  CHECK(first.tasks.at(0).deadline == Time{30s});
  CHECK(have_same_tasks(first, load_scenario(folder.write("b.toml", first.resolved))));
}

TEST_CASE("a bare log gets one resource that fits it, and nothing that could stop a job") {
  const testing::Scratch folder;
  const auto cores_for = [&](const std::string& header) {
    const auto log = folder.write("a.swf", header + R"(
      1 0 0 10 4 -1 -1 4 10 -1 1 1 -1 -1 -1 -1 -1 -1
      2 1 9 10 3 -1 -1 3 10 -1 1 1 -1 -1 -1 -1 -1 -1
      3 2 9 10 2 -1 -1 2 10 -1 1 1 -1 -1 -1 -1 -1 -1)");
    return load_scenario(log).resources.at(0).listing->cores;
  };
  CHECK(cores_for("; MaxProcs: 64") == 64);
  CHECK(cores_for("; MaxProcs: 2") == 4);
  CHECK(cores_for("") == 5);

  const Scenario bare = load_scenario(
      folder.write("a.csv", "user,submit,length,estimate,deadline,budget\ncluster,0,10,5,1,1\n"));
  CHECK(bare.rules->scheduler == "fcfs");
  CHECK(bare.tasks.at(0).deadline == kNever);
  CHECK(bare.tasks.at(0).budget == Money::unlimited());
  CHECK(bare.tasks.at(0).estimate == 10s);
  CHECK(bare.notices.size() == 1);
}

TEST_CASE("the paper's example has the paper's grid and tasks") {
  const Scenario scenario = load_scenario(testing::source_path("examples/dirssg.toml"));
  CHECK(scenario.resources.size() == 5);
  CHECK(scenario.tasks.size() == 25 * 120);
  // Its capacity is 244.26, so 2.638 tasks arrive a second until the first user runs out.
  const auto early = [](const ScenarioTask& task) { return task.submit < Time{800s}; };
  CHECK(std::abs(std::ranges::count_if(scenario.tasks, early) - 2110) < 150);
}

}  // namespace
}  // namespace gridmarket::sims
