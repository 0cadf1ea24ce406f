// A program can add an auction, a binding or a discovery to a catalogue, as it can any policy.
#include <doctest/doctest.h>

#include "actors/broker/binding/binding.hpp"
#include "actors/broker/discovery/discovery.hpp"
#include "sims/scenario/load.hpp"
#include "sims/simulate.hpp"

namespace gridmarket::testing {
namespace {

/// Every buyer pays midway between its bid and the posted price.
class MidwayAuction final : public Auction {
  Price price(const AuctionWin& win) const override {
    return {(win.bid.millionths + win.posted.millionths) / 2};
  }
};

const Listing& dearest_of(const Sellers& sellers) {
  return *std::ranges::max(sellers, {}, &Listing::base_price);
}

/// Offers each task to the dearest seller, without asking.
class DearestBinding final : public Binding {
 public:
  explicit DearestBinding(BrokerState& broker) : broker_(broker) {}

  void place(JobId id, Context& context) override {
    while (Job* job = broker_.task_table.find_waiting(id)) {
      const Listing& seller = dearest_of(broker_.draw(*job, 8, context));
      const Terms terms = broker_.terms(*job, seller, seller.base_price, {}, context.now());
      broker_.task_table.offer(*job, seller, terms, context);
    }
  }
  void refused(JobId id, Party /*seller*/, Cause /*cause*/, Context& context) override {
    place(id, context);
  }
  void lost(JobId id, Context& context) override { place(id, context); }
  void drop(JobId /*id*/, Context& /*context*/) override {}
  void receive(const Message& /*message*/, Address /*from*/, Context& /*context*/) override {}

 private:
  BrokerState& broker_;
};

/// Asks only the dearest seller for a quote.
class DearestDiscovery final : public Discovery {
  const Sellers& search_round(const SearchRound& round, const Sellers& drawn,
                              Context& context) override {
    asked_ = {&dearest_of(drawn)};
    inquire(round.job, round.round, *asked_[0], context);
    return asked_;
  }

  Sellers asked_;
};

}  // namespace

TEST_CASE("a program's own auction, binding and discovery fill their slots") {
  Catalogue catalogue = standard_catalogue();
  catalogue.auction.add("midway", [](const Rules&) { return std::make_unique<MidwayAuction>(); });
  catalogue.binding.add("dearest", [](BrokerState& broker, const Catalogue&) {
    return std::make_unique<DearestBinding>(broker);
  });
  catalogue.discovery.add("dearest",
                          [](BrokerState&) { return std::make_unique<DearestDiscovery>(); });

  const auto cost_under = [&](const std::string& market, Price bid) {
    sims::Scenario scenario =
        sims::ScenarioSource::of_text("own", "market = { pricing = 'fixed', " + market + R"( }
      resource = [{ name = "cheap", price = 1 }, { name = "dear", price = 2 }]
      workload = { users = 1, tasks_per_user = 1, load = 0.1, length = 10 })",
                                      catalogue)
            .build();
    scenario.tasks.at(0).bid = bid;
    return sims::simulate(scenario, {}, catalogue).revenue.credits();
  };
  CHECK(cost_under("binding = 'on-arrival'", {}) == 10);
  CHECK(cost_under("binding = 'dearest'", {}) == 20);
  CHECK(cost_under("binding = 'on-arrival', discovery = 'dearest'", {}) == 20);
  CHECK(cost_under("binding = 'batch', auction = 'midway'", Price::from_credits(5)) == 30);
}

}  // namespace gridmarket::testing
