// Welfare and its shares through the whole protocol, against sums done by hand.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <sstream>

#include "support/browser.hpp"
#include "support/process.hpp"

namespace gridmarket::testing {
namespace {

/// One core, at a price of 2 and a cost of 0.5. Ann's task is worth 10 a second and Bob's 6, and
/// only one can be on time. Ann's second task comes later, and has the core to itself.
struct TwoBuyers {
  Scratch folder;
  std::filesystem::path log = folder.write("jobs.csv",
                                           "user,submit,length,deadline,value\n"
                                           "bob,0,100,150,600\n"
                                           "ann,0,100,150,1000\n"
                                           "ann,200,10,300,40\n");
  std::filesystem::path scenario = folder.write("s.toml", R"(
    market = { preset = "metabroker" }
    resource = [{ name = "r", price = 2, cost = 0.5 }]
    workload = { trace = "jobs.csv", strategy = "0.6 * value" })");

  nlohmann::json summary(std::vector<std::string> options) const {
    options.insert(options.begin(), {"sim", "s.toml", "--json"});
    const Exit exit = run_gridmarket(options, folder.path());
    REQUIRE_MESSAGE(exit.code == 0, exit.err);
    return nlohmann::json::parse(exit.out);
  }
};

double capped_percent(const std::string& pricing, const std::string& max_price) {
  const Scratch folder;
  folder.write("jobs.csv", "user,submit,length\nu,0,30\nu,80,20\n");
  folder.write("s.toml", "market = { preset = 'dirssg', pricing = '" + pricing +
                             "' }\nresource = [{ price = 1" + max_price +
                             " }]\nworkload = { trace = 'jobs.csv' }");
  const Exit exit = run_gridmarket({"sim", "s.toml", "--json"}, folder.path());
  return nlohmann::json::parse(exit.out).at("price_capped_percent");
}

}  // namespace

TEST_CASE_FIXTURE(TwoBuyers, "welfare is divided among buyers, sellers and the meta-broker") {
  const nlohmann::json measures = summary({"--out", "out"});
  // Ann pays her bids, of 6 and 2.4.
  CHECK(measures["welfare"] == 1040 - 0.5 * 110);
  CHECK(measures["buyer_surplus"] == 1040 - 600 - 24);
  CHECK(measures["seller_profit"] == (2 - 0.5) * 110);
  CHECK(measures["broker_revenue"] == 400 + 4);
  // The bound also does half of Bob's task.
  CHECK(measures["efficiency_percent"].get<double>() ==
        doctest::Approx(100 * 985 / (985 + 50 * 5.5)));

  // Each task starts after a round of 1 s.
  CHECK(read_file(folder / "out/users.csv") ==
        "user,tasks,on_time,mean_response,paid,value,surplus\n"
        "bob,1,0,,0.000,0.000,0.000\n"
        "ann,2,2,56.000,624.000,1040.000,416.000\n");
  CHECK(read_file(folder / "out/resources.csv").ends_with(",220.000,55.000,165.000\n"));
  CHECK(read_file(folder / "out/tasks.csv").ends_with(",40.000,2.400,40.000,10.000\n"));

  const ShownPage page = browse_html(read_file(folder / "out/report.html"));
  CHECK(page.console == "");
  CHECK(page.count("<title>Credits, Meta-brokers' revenue: 404</title>") == 1);
  CHECK(page.count("<title>Surplus, ann: 416</title>") == 1);
  CHECK(page.count("<title>On time, 6: 0</title>") == 1);
  CHECK(page.count("<title>Demand, by value, 0: 10</title>") == 1);
  CHECK(page.count("<title>Supply, by cost, 1: 0.5</title>") == 1);
}

TEST_CASE_FIXTURE(TwoBuyers, "the warm-up's tasks are left out of every share of welfare") {
  const nlohmann::json measures = summary({"--set", "warmup=100"});
  CHECK(measures["welfare"] == 35);
  CHECK(measures["buyer_surplus"] == 16);
  CHECK(measures["seller_profit"] == 15);
  CHECK(measures["broker_revenue"] == 4);
  CHECK(measures["efficiency_percent"].get<double>() == doctest::Approx(100));
}

TEST_CASE_FIXTURE(TwoBuyers, "value decays with delay, down to nothing") {
  // The delay of 1 s is a hundredth of the first task's length, and a tenth of the second's.
  CHECK(summary({"--set", "workload.decay=2"})["welfare"] == 980 + 32 - 55);
  CHECK(summary({"--set", "workload.decay=20"})["welfare"] == 800 + 0 - 55);
}

TEST_CASE("in overload the default serves the higher bids, and nearly all the value") {
  const Scratch folder;
  folder.write("s.toml", R"(
    latency = 0.05
    resource = [{ count = 10, cores = 20, price = 0.1 }]
    workload = { users = 25, tasks_per_user = 120, load = 2.5, length = [50, 150], slack = [1.5, 4], worth = [0, 10] })");
  const Exit exit = run_gridmarket({"sim", "s.toml", "--json", "--out", "out"}, folder.path());
  // No fixed price reaches 90% of this bound.
  CHECK(nlohmann::json::parse(exit.out).at("efficiency_percent") > 90);
  std::map<int, std::pair<double, double>> on_time_by_bid;
  std::istringstream lines(read_file(folder / "out/tasks.csv"));
  std::string line;
  for (std::getline(lines, line); std::getline(lines, line);) {
    // The last three columns are the bid, the budget and the estimate.
    const std::size_t bid = line.rfind(',', line.rfind(',', line.rfind(',') - 1) - 1) + 1;
    auto& [on_time, tasks] = on_time_by_bid[line[bid] - '0'];
    on_time += line.find(",on_time,") != std::string::npos ? 1 : 0;
    ++tasks;
  }
  const auto share = [&](int bid) {
    return on_time_by_bid[bid].first / on_time_by_bid[bid].second;
  };
  CHECK(share(9) > 0.99);
  for (const int bid : {1, 3, 5}) {
    CHECK(share(bid) < share(bid + 2) - 0.1);
  }
}

TEST_CASE("the time for which a price is at its max_price is measured") {
  // The core is busy for 50 s of 100.
  CHECK(capped_percent("1 + 9 * load", ", max_price = 5") == doctest::Approx(50));
  CHECK(capped_percent("1 + 9 * load", "") == 0);
}

}  // namespace gridmarket::testing
