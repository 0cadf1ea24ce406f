#include "sims/explore/random_scenario.hpp"

#include <array>

#include "formats/settings/rules.hpp"
#include "sims/explore/random_bookings.hpp"
#include "sims/scenario/load.hpp"

namespace gridmarket::sims {
namespace {

/// Faults strike in this many seconds, which is about as long as the work takes.
constexpr int kTroubledSeconds = 150;

class RandomScenario {
 public:
  RandomScenario(std::uint64_t seed, const Catalogue& catalogue)
      : draws_(seed), catalogue_(catalogue) {
    draws_.set("seed", seed);
    write_top();
    write_market();
    write_resources();
    write_users();
    write_workload();
    if (draws_.one_in(2)) {
      write_random_bookings(draws_, ScenarioSource::of_text("scenario", text(), catalogue).build());
    }
    if (faulty_) {
      write_faults();
    }
  }

  const std::string& text() const { return draws_.text(); }

 private:
  void write_top() {
    draws_.set("check", true);
    draws_.set("standstill", 900);
    draws_.set("latency", draws_.pick({0.0, 0.01, 0.05, 0.3}));
    gossips_ = draws_.one_in(4);
    draws_.set("gossip", gossips_);
    draws_.maybe(5, "credit_limit", {100, 400, 2000});
    draws_.maybe(3, "lookahead", {0.0, 5.0});
    draws_.maybe(4, "meta_brokers", {2, 3});
  }

  void write_market() {
    draws_.open("[market]");
    const Rules rules = random_rules();
    for (const auto& [slot, value] : formats::kPresetSlots) {
      draws_.set_name(slot, rules.*value);
    }
    maybe_own("aggregation");
    draws_.maybe(2, "quotes", {1, 2});
    draws_.maybe(3, "retry", {1, 10});
    draws_.set("quantum", draws_.pick({1, 5}));
    draws_.set("keep_alive", gossips_ ? draws_.pick({3, 10}) : draws_.pick({0, 5, 30}));
    draws_.maybe(3, "lease", {5, 15, 40});
    draws_.maybe(5, "call_window", {0, 2});
    draws_.maybe(5, "auction_window", {0, 4});
    draws_.maybe(5, "time_slice", {1, 60});
    draws_.maybe(5, "reprice_on", {"[]", R"(["acceptance"])", R"(["completion", "time_slice"])"});
  }

  Rules random_rules() {
    for (Rules rules;;) {
      for (const auto& [slot, value] : formats::kPresetSlots) {
        rules.*value = draws_.pick(catalogue_.values(slot));
      }
      if (draws_.one_in(6)) {
        rules.pricing =
            draws_.pick({"price * (1 + load^2)", "price + random * min(rival_mean, 1)"});
      }
      try {
        check_combination(rules);
        return rules;
      } catch (const InputError&) {
        continue;
      }
    }
  }

  void maybe_own(std::string_view slot) {
    if (draws_.one_in(6)) {
      draws_.set_name(slot, draws_.pick(catalogue_.values(slot)));
    }
  }

  void write_resources() {
    draws_.open("[[site]]");
    draws_.set_name("name", "far");
    draws_.set("latency", 0.2);
    draws_.set_name("bandwidth", "1MB/s");
    for (int place = 0; place < resources_; ++place) {
      draws_.open("[[resource]]");
      draws_.set("cores", draws_.between(1, 4));
      draws_.set("speed", "[0.5, 2]");
      draws_.set("price", "[1, 3]");
      draws_.set("cost", "[0, 1]");
      draws_.maybe(2, "site", {R"("near")", place < owners_ ? R"("near")" : R"("far")"});
      draws_.maybe(2, "attributes", {R"({ os = "linux", memory = "4GB" })"});
      draws_.maybe(10, "time_limit", {10, 60});
      // Under gossip, a party that has quit gets no more news, so a resource whose owner also buys
      // never leaves.
      if (place >= owners_) {
        draws_.maybe(8, "leaves", {0, 20, 70});
      }
      draws_.maybe(8, "max_price", {3, 100});
      maybe_own("pricing");
      maybe_own("scheduler");
      maybe_own("admission");
    }
  }

  void write_users() {
    for (int place = 0; place < users_; ++place) {
      draws_.open("[[user]]");
      draws_.set_name("name", fmt::format("U{}", place));
      if (place < owners_) {
        draws_.set_name("owns", fmt::format("R{}", place));
      }
      draws_.maybe(6, "funds", {50, 500});
      draws_.maybe(8, "ceiling", {2, 4});
      maybe_own("selection");
      maybe_own("discovery");
      maybe_own("matching");
      draws_.maybe(8, "binding", {R"("late")", R"("batch")"});
    }
  }

  void write_workload() {
    draws_.open("[workload]");
    const bool arrays = draws_.maybe(3, "array", {2, 5});
    draws_.set("tasks_per_user", draws_.between(1, arrays ? 3 : 8));
    draws_.set("load", draws_.pick({0.3, 0.8, 1.5, 5.0}));
    draws_.set("length", draws_.pick({"[0.05, 2]", "[1, 20]", "[10, 50]"}));
    draws_.maybe(3, "cores", {"[1, 2]", "[1, 4]"});
    draws_.maybe(2, "slack", {"[1, 4]", "[3, 30]"});
    draws_.maybe(4, "estimate", {"[1, 3]", "[0.8, 1.5]"});
    draws_.maybe(3, "open_ended", {0.3, 1.0});
    draws_.maybe(4, "bid", {"[1, 10]"});
    if (draws_.maybe(5, "worth", {"[1, 8]", "{ lognormal = [4, 1] }"})) {
      draws_.maybe(3, "decay", {"[0, 0.5]"});
      draws_.maybe(2, "strategy", {R"("none")", R"("zic")", R"("zip")", R"("1.5 * value")"});
    }
    draws_.maybe(4, "cancelled", {0.2, 0.7});
    draws_.maybe(4, "retries", {0, 1, 10});
    draws_.maybe(3, "checkpoint", {true});
    draws_.maybe(5, "burst", {3});
    draws_.maybe(3, "input_size", {R"([0, "2MB"])"});
    draws_.maybe(3, "output_size", {R"([0, "2MB"])"});
    draws_.maybe(5, "requires", {R"("name != R1")", R"("os == linux or name == R0")"});
  }

  void write_faults() {
    draws_.open("[faults]");
    draws_.set("until", kTroubledSeconds);
    draws_.maybe(2, "loss", {0.02, 0.1, 0.4});
    draws_.maybe(3, "repeat", {0.05, 0.5});
    draws_.maybe(3, "late", {0.05, 0.5});
    draws_.maybe(2, "failed_transfers", {0.1, 0.5});
    draws_.maybe(2, "delay", {"[0, 0.1]", "[0, 5]"});
    draws_.maybe(4, "drift", {0.0001, 0.004});
    draws_.maybe(4, "offset", {1, 100'000});
    for (int left = draws_.between(0, 4); left > 0; --left) {
      write_episode(draws_.pick<std::string_view>({"crash", "crash", "crash", "freeze", "sleep",
                                                   "partition", "slow", "fail", "leave", "stop"}));
    }
  }

  void write_episode(std::string_view fault_kind) {
    draws_.open(fmt::format("[[faults.{}]]", fault_kind));
    draws_.set("who", draws_.pick({R"("resources")", R"("users")", R"("market")", R"("R0")",
                                   R"("U0")", R"(["resources", "users", "market"])"}));
    if (!draws_.maybe(2, "every", {10, 60})) {
      draws_.set("at", draws_.between(0, draws_.pick({10, kTroubledSeconds / 2})));
    }
    draws_.set("for", draws_.pick({"0", "[0, 3]", "[5, 40]", "[60, 200]"}));
    if (fault_kind == "crash" || fault_kind == "freeze") {
      draws_.maybe(3, "role",
                   {R"("broker")", R"("resource")", R"("information-server")", R"("meta-broker")"});
    }
    if (fault_kind == "crash") {
      draws_.maybe(2, "torn", {true});
    } else if (fault_kind == "partition") {
      draws_.maybe(2, "one_way", {true});
      draws_.maybe(2, "from", {R"("resources")", R"("users")", R"("market")"});
    } else if (fault_kind == "slow") {
      draws_.set("speed", draws_.pick({0.05, 0.5}));
    }
  }

  RandomDraws draws_;
  const Catalogue& catalogue_;
  int resources_ = draws_.between(1, 4);
  int users_ = draws_.between(1, 3);
  /// The first users each own the resource at their own place.
  int owners_ = draws_.one_in(3) ? draws_.between(1, std::min(resources_, users_)) : 0;
  bool faulty_ = !draws_.one_in(6);
  bool gossips_ = false;
};

}  // namespace

std::string random_scenario(std::uint64_t seed, const Catalogue& catalogue) {
  return RandomScenario(seed, catalogue).text();
}

}  // namespace gridmarket::sims
