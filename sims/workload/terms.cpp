#include "sims/workload/terms.hpp"

#include <algorithm>

namespace gridmarket::sims {
namespace {

/// The highest price at which `money` pays for the task on cores of speed 1.
Price price_paid_by(Money money, const ScenarioTask& task) {
  const double credits = money.credits() / task.cores / to_seconds(time_to_buy(task));
  Price price = Price::from_credits(std::min(credits, formats::kHighestPrice));
  if (cost_of(price, task.cores, time_to_buy(task)) > money) {
    --price.millionths;
  }
  return price;
}

/// Draws one term for each task in turn.
template <class Value>
class TermDraws {
 public:
  using Term = std::optional<Distribution<Value>> DrawnTerms::*;

  TermDraws(std::uint64_t seed, Drawn drawn, const DrawnTerms& usual, Term term)
      : seed_(seed), drawn_(drawn), usual_(usual.*term), term_(term) {}

  /// The usual term is drawn even if the user has its own, so that later tasks get the same draws.
  std::optional<Value> next(std::size_t place, const DrawnTerms& own) {
    const auto usual = usual_ ? std::optional(draw(random_, *usual_)) : std::nullopt;
    return own.*term_ ? draw_for_task(seed_, drawn_, place, *(own.*term_)) : usual;
  }

 private:
  std::uint64_t seed_;
  Drawn drawn_;
  std::optional<Distribution<Value>> usual_;
  Term term_;
  Random random_ = stream_of(seed_, drawn_);
};

void draw_times(Scenario& scenario, const TaskTerms& terms, const UserWorkloads& users) {
  TermDraws slacks(scenario.seed, Drawn::kSlack, terms.usual, &DrawnTerms::slack);
  TermDraws estimates(scenario.seed, Drawn::kEstimate, terms.usual, &DrawnTerms::estimate);
  Random unknowns = stream_of(scenario.seed, Drawn::kOpenEnded);
  for (std::size_t place = 0; place < scenario.tasks.size(); ++place) {
    ScenarioTask& task = scenario.tasks[place];
    const DrawnTerms& own = users.of(task.user).terms;
    const auto lengths = [&](double factor) {
      const double seconds = std::min(to_seconds(task.length) * factor, formats::kLongestTime);
      return std::max(from_seconds(seconds), Duration{1});
    };
    if (const auto slack = slacks.next(place, own)) {
      task.deadline = task.submit + lengths(*slack);
    }
    if (const auto estimate = estimates.next(place, own)) {
      task.estimate = lengths(*estimate);
    }
    if (terms.open_ended > 0 && draw_share(unknowns) < terms.open_ended) {
      task.estimate = kForever;
    }
  }
}

/// Draws each task's value, and from that its budget and its bid.
class MoneyDraws {
 public:
  MoneyDraws(Scenario& scenario, const TaskTerms& terms) : scenario_(scenario), terms_(terms) {}

  /// Call it for each task in turn.
  void draw_for(std::size_t place, const DrawnTerms& own) {
    ScenarioTask& task = scenario_.tasks[place];
    const auto worth = worths_.next(place, own);
    const auto decay = decays_.next(place, own);
    const auto drawn_bid = bids_.next(place, own);
    if (worth) {
      scenario_.values.resize(scenario_.tasks.size());
      scenario_.values[place] = TaskValue{cost_of(*worth, task.cores, task.length)};
    }
    const std::optional<TaskValue> value = scenario_.value_of(place);
    if (value && decay) {
      scenario_.values[place]->decay = *decay;
    }
    const bool logged_terms = task.bid > Price{} && task.budget != Money::unlimited() && !drawn_bid;
    const bool value_is_budget =
        value && task.budget == Money::unlimited() && (worth || !terms_.bare);
    task.budget = value_is_budget ? value->amount : task.budget;
    task.bid = drawn_bid.value_or(task.bid);

    if (value && task.bid == Price{} && (worth || !terms_.bare)) {
      Random random =
          stream_of(scenario_.seed, Drawn::kStrategy, static_cast<std::uint32_t>(place));
      task.bid = strategy_of(own).bid(task, price_paid_by(value->amount, task), random);
      // A user that chooses to bid above its value is ready to pay that.
      if (value_is_budget) {
        task.budget = std::max(task.budget, cost_of(task.bid, task.cores, time_to_buy(task)));
      }
    }
    // A broker would refuse a bid that the budget cannot pay.
    if (task.bid > Price{} && task.budget != Money::unlimited() && !logged_terms &&
        cost_of(task.bid, task.cores, time_to_buy(task)) > task.budget) {
      task.bid = price_paid_by(task.budget, task);
    }
  }

  const Strategy& strategy_of(const DrawnTerms& own) const {
    return own.strategy ? *own.strategy : usual_strategy_;
  }

 private:
  Scenario& scenario_;
  const TaskTerms& terms_;
  Strategy usual_strategy_ = terms_.usual.strategy.value_or(Strategy("truthful"));
  TermDraws<Price> bids_{scenario_.seed, Drawn::kBid, terms_.usual, &DrawnTerms::bid};
  TermDraws<Price> worths_{scenario_.seed, Drawn::kWorth, terms_.usual, &DrawnTerms::worth};
  TermDraws<double> decays_{scenario_.seed, Drawn::kDecay, terms_.usual, &DrawnTerms::decay};
};

template <class Item>
std::vector<Item> each_repeated(const std::vector<Item>& items, std::uint32_t times) {
  std::vector<Item> repeated;
  repeated.reserve(items.size() * times);
  for (const Item& item : items) {
    repeated.insert(repeated.end(), times, item);
  }
  return repeated;
}

}  // namespace

void draw_terms(Scenario& scenario, const TaskTerms& terms, const UserWorkloads& users) {
  if (terms.usual.empty() && terms.open_ended == 0 && scenario.values.empty() &&
      std::ranges::all_of(users.all(), &DrawnTerms::empty, &UserWorkload::terms)) {
    return;
  }
  draw_times(scenario, terms, users);
  MoneyDraws money(scenario, terms);
  for (std::size_t place = 0; place < scenario.tasks.size(); ++place) {
    money.draw_for(place, users.of(scenario.tasks[place].user).terms);
  }
  for (std::size_t place = 0; place < scenario.users.size(); ++place) {
    if (const auto bidding = money.strategy_of(users.of(place).terms).bidding(); !bidding.empty()) {
      auto rules = std::make_shared<Rules>(*scenario.users[place].rules);
      rules->bidding = bidding;
      scenario.users[place].rules = std::move(rules);
    }
  }
}

void expand_arrays(Scenario& scenario) {
  if (scenario.array > 1) {
    scenario.tasks = each_repeated(scenario.tasks, scenario.array);
    scenario.values = each_repeated(scenario.values, scenario.array);
  }
}

std::vector<Cancellation> draw_cancellations(const Scenario& scenario, const TaskTerms& terms) {
  std::vector<Cancellation> cancellations;
  Random random = stream_of(scenario.seed, Drawn::kCancellations);
  for (std::size_t place = 0; terms.cancelled > 0 && place < scenario.tasks.size();
       place += scenario.array) {
    const ScenarioTask& task = scenario.tasks[place];
    if (draw_share(random) < terms.cancelled) {
      const Duration after = draw(random, Interval<Duration>{1us, 2 * task.length + 1us});
      cancellations.push_back({place, task.submit + after});
    }
  }
  return cancellations;
}

}  // namespace gridmarket::sims
