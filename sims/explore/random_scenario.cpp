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
      : dice_(seed), catalogue_(catalogue) {
    dice_.set("seed", seed);
    write_top();
    write_market();
    write_resources();
    write_users();
    write_workload();
    if (dice_.one_in(2)) {
      write_random_bookings(dice_, ScenarioSource::of_text("scenario", text(), catalogue).build());
    }
    if (faulty_) {
      write_faults();
    }
  }

  const std::string& text() const { return dice_.text(); }

 private:
  void write_top() {
    dice_.set("check", true);
    dice_.set("standstill", 900);
    dice_.set("latency", dice_.pick({0.0, 0.01, 0.05, 0.3}));
    gossips_ = dice_.one_in(4);
    dice_.set("gossip", gossips_);
    dice_.maybe(5, "credit_limit", {100, 400, 2000});
    dice_.maybe(3, "lookahead", {0.5, 5.0});
    dice_.maybe(4, "meta_brokers", {2, 3});
  }

  void write_market() {
    dice_.open("[market]");
    const Rules rules = random_rules();
    for (const auto& [slot, value] : formats::kPresetSlots) {
      dice_.set_name(slot, rules.*value);
    }
    maybe_own("aggregation");
    dice_.maybe(2, "quotes", {1, 2});
    dice_.maybe(3, "retry", {1, 10});
    dice_.set("quantum", dice_.pick({1, 5}));
    dice_.set("keep_alive", gossips_ ? dice_.pick({3, 10}) : dice_.pick({0, 5, 30}));
    dice_.maybe(3, "lease", {5, 15, 40});
    dice_.maybe(5, "call_window", {0, 2});
    dice_.maybe(5, "auction_window", {0, 4});
    dice_.maybe(5, "time_slice", {1, 60});
    dice_.maybe(5, "reprice_on", {"[]", R"(["acceptance"])", R"(["completion", "time_slice"])"});
  }

  Rules random_rules() {
    for (Rules rules;;) {
      for (const auto& [slot, value] : formats::kPresetSlots) {
        rules.*value = dice_.pick(catalogue_.values(slot));
      }
      if (dice_.one_in(6)) {
        rules.pricing = "price * (1 + load^2)";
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
    if (dice_.one_in(6)) {
      dice_.set_name(slot, dice_.pick(catalogue_.values(slot)));
    }
  }

  void write_resources() {
    dice_.open("[[site]]");
    dice_.set_name("name", "far");
    dice_.set("latency", 0.2);
    dice_.set_name("bandwidth", "1MB/s");
    for (int place = 0; place < resources_; ++place) {
      dice_.open("[[resource]]");
      dice_.set("cores", dice_.between(1, 4));
      dice_.set("speed", "[0.5, 2]");
      dice_.set("price", "[1, 3]");
      dice_.maybe(2, "site", {R"("near")", place < owners_ ? R"("near")" : R"("far")"});
      dice_.maybe(2, "attributes", {R"({ os = "linux", memory = "4GB" })"});
      dice_.maybe(10, "time_limit", {10, 60});
      // Under gossip a party that has quit hears no more, so one with an owner stays.
      if (place >= owners_) {
        dice_.maybe(8, "leaves", {0, 20, 70});
      }
      dice_.maybe(8, "max_price", {3, 100});
      maybe_own("pricing");
      maybe_own("scheduler");
      maybe_own("admission");
    }
  }

  void write_users() {
    for (int place = 0; place < users_; ++place) {
      dice_.open("[[user]]");
      dice_.set_name("name", fmt::format("U{}", place));
      if (place < owners_) {
        dice_.set_name("owns", fmt::format("R{}", place));
      }
      dice_.maybe(6, "funds", {50, 500});
      dice_.maybe(8, "ceiling", {2, 4});
      maybe_own("selection");
      maybe_own("discovery");
      maybe_own("matching");
      dice_.maybe(8, "binding", {R"("late")", R"("batch")"});
    }
  }

  void write_workload() {
    dice_.open("[workload]");
    const bool arrays = dice_.maybe(3, "array", {2, 5});
    dice_.set("tasks_per_user", dice_.between(1, arrays ? 3 : 8));
    dice_.set("load", dice_.pick({0.3, 0.8, 1.5, 5.0}));
    dice_.set("length", dice_.pick({"[0.05, 2]", "[1, 20]", "[10, 50]"}));
    dice_.maybe(3, "cores", {"[1, 2]", "[1, 4]"});
    dice_.maybe(2, "slack", {"[1, 4]", "[3, 30]"});
    dice_.maybe(4, "estimate", {"[1, 3]", "[0.8, 1.5]"});
    dice_.maybe(3, "open_ended", {0.3, 1.0});
    dice_.maybe(4, "bid", {"[1, 10]"});
    dice_.maybe(5, "worth", {"[1, 8]"});
    dice_.maybe(4, "cancelled", {0.2, 0.7});
    dice_.maybe(4, "retries", {0, 1, 10});
    dice_.maybe(5, "burst", {3});
    dice_.maybe(6, "input_size", {R"([0, "2MB"])"});
    dice_.maybe(6, "output_size", {R"([0, "2MB"])"});
    dice_.maybe(5, "requires", {R"("name != R1")", R"("os == linux or name == R0")"});
  }

  void write_faults() {
    dice_.open("[faults]");
    dice_.set("until", kTroubledSeconds);
    dice_.maybe(2, "loss", {0.02, 0.1, 0.4});
    dice_.maybe(3, "repeat", {0.05, 0.5});
    dice_.maybe(3, "late", {0.05, 0.5});
    dice_.maybe(2, "delay", {"[0, 0.1]", "[0, 5]"});
    dice_.maybe(4, "drift", {0.0001, 0.004});
    dice_.maybe(4, "offset", {1, 100'000});
    for (int left = dice_.between(0, 4); left > 0; --left) {
      write_episode(dice_.pick<std::string_view>(
          {"crash", "crash", "crash", "freeze", "sleep", "partition", "slow", "fail", "leave"}));
    }
  }

  void write_episode(std::string_view mishap) {
    dice_.open(fmt::format("[[faults.{}]]", mishap));
    dice_.set("who", dice_.pick({R"("resources")", R"("users")", R"("market")", R"("R0")",
                                 R"("U0")", R"(["resources", "users", "market"])"}));
    if (!dice_.maybe(2, "every", {10, 60})) {
      dice_.set("at", dice_.between(0, dice_.pick({10, kTroubledSeconds / 2})));
    }
    dice_.set("for", dice_.pick({"0", "[0, 3]", "[5, 40]", "[60, 200]"}));
    if (mishap == "crash" || mishap == "freeze") {
      dice_.maybe(3, "role",
                  {R"("broker")", R"("resource")", R"("information-server")", R"("meta-broker")"});
    }
    if (mishap == "crash") {
      dice_.maybe(2, "torn", {true});
    } else if (mishap == "partition") {
      dice_.maybe(2, "one_way", {true});
      dice_.maybe(2, "from", {R"("resources")", R"("users")", R"("market")"});
    } else if (mishap == "slow") {
      dice_.set("speed", dice_.pick({0.05, 0.5}));
    }
  }

  Dice dice_;
  const Catalogue& catalogue_;
  int resources_ = dice_.between(1, 4);
  int users_ = dice_.between(1, 3);
  /// The first users each own the resource at their own place.
  int owners_ = dice_.one_in(3) ? dice_.between(1, std::min(resources_, users_)) : 0;
  bool faulty_ = !dice_.one_in(6);
  bool gossips_ = false;
};

}  // namespace

std::string random_scenario(std::uint64_t seed, const Catalogue& catalogue) {
  return RandomScenario(seed, catalogue).text();
}

}  // namespace gridmarket::sims
