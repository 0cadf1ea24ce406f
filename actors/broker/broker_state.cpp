#include "actors/broker/broker_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "market/policies/colony.hpp"

namespace gridmarket {
namespace {

/// A retry stays away for this long from a seller that has lost an attempt.
constexpr Duration kRetriesAvoidFor = 1min;

/// The highest price at which `money` covers the run.
Price price_within(Money money, int cores, Duration run) {
  const double credits = money.credits() / (cores * std::max(to_seconds(run), 1e-6));
  return credits < 1e12 ? Price{static_cast<std::int64_t>(credits * 1e6)} : Price::unlimited();
}

}  // namespace

BrokerState::BrokerState(const RoleConfig& config, Funds means, const Catalogue& catalogue)
    : party(config.party),
      informant(config.informant),
      rules(config.rules),
      selection(catalogue.selection.make(rules->selection, *rules)),
      matching(*rules),
      payables(config, means.funds),
      task_table(party, payables, means.attempts_above),
      ceiling_(means.ceiling) {}

const std::vector<const Listing*>& BrokerState::draw(Job& job, std::size_t count,
                                                     Context& context) {
  directory->draw(party, job.submission(), count, context.random(), drawn_);
  const Time now = context.now();
  if (job.submission().plan) {
    draw_file_holders(job, count, now);
  }
  if (drawn_.empty()) {
    const Reason reason = directory->why_none(party, job.submission());
    if (reason.cause == Cause::kNoMatch) {
      task_table.give_up(job, Outcome::kUnplaced, reason, context);
    } else {
      // Only the first explanation of a cause is kept, so give this one first: it may name the
      // seller's trouble.
      task_table.explain(job, reason, context);
      keep_waiting(job, reason.cause, context);
    }
  } else if (now > last_chance(job)) {
    drawn_.clear();
    keep_waiting(job, job.waits.cause, context);
  } else if (const std::vector<Party> avoided = sellers_to_avoid(job, now); !avoided.empty()) {
    std::erase_if(drawn_, [&](const Listing* seller) { return among(avoided, seller->party); });
    if (drawn_.empty()) {
      task_table.explain(job, because(Cause::kLost, "backing off from sellers that lost attempts"),
                         context);
    }
  }
  return drawn_;
}

/// Adds up to `count` sellers that have the job's shared files to the draw.
void BrokerState::draw_file_holders(const Job& job, std::size_t count, Time now) {
  const std::size_t most = drawn_.size() + count;
  for (const Party holder : matching.file_holders.of(job)) {
    if (drawn_.size() < most && std::ranges::count(drawn_, holder, &Listing::party) == 0) {
      if (const Listing* seller = eligible(job, holder, now)) {
        drawn_.push_back(seller);
      }
    }
  }
}

const Listing* BrokerState::eligible(const Job& job, Party seller, Time now) const {
  const Listing* listing = directory->find(seller);
  const bool suits =
      listing != nullptr &&
      listing->obstacle(party, job.demand(), or_blank(job.submission().spec)).empty();
  return suits && !among(sellers_to_avoid(job, now), seller) ? listing : nullptr;
}

/// A seller that is probably failing gets nothing for some seconds. But one that fails at once
/// always has room, and would use up a task's retries while the sound sellers are busy. So a retry
/// also avoids those that have lost an attempt, provided that the job can pay for some other.
std::vector<Party> BrokerState::sellers_to_avoid(const Job& job, Time now) const {
  // A seller that may still be running one of the job's tasks must not be given it again.
  std::vector<Party> avoided = task_table.silent_sellers(job);
  if (health_.empty() && job.unfit.empty()) {
    return avoided;
  }
  std::vector<Party> doubted = job.unfit;
  const std::uint32_t losses = job.most_losses();
  for (const auto& [seller, health] : health_) {
    if (health.probably_failing(now)) {
      avoided.push_back(seller);
    }
    if (losses > 0 && health.lost_latest() &&
        (losses >= job.submission().retries || now < health.observed() + kRetriesAvoidFor)) {
      doubted.push_back(seller);
    }
  }
  const auto will_do = [&](const auto& seller) {
    return !among(doubted, seller->party) &&
           seller->obstacle(party, job.demand(), job.spec()).empty() &&
           terms(job, *seller, seller->free_to(party) ? Price{} : seller->base_price, {}, now)
                   .obstacle == Cause::kNone;
  };
  const bool has_choice = !doubted.empty() && job.spec().reservation == kNoReservation;
  if (has_choice && job.waiting() > 0 && std::ranges::any_of(directory->present(), will_do)) {
    avoided.insert(avoided.end(), doubted.begin(), doubted.end());
  }
  return avoided;
}

Terms BrokerState::terms(const Job& job, const Listing& seller, Price asked, Price highest,
                         Time now) const {
  const Demand demand = job.demand_on(seller);
  const Duration run = seller.run_limit(demand, now);
  const Money money = std::min(job.available(), payables.available());
  const Cause short_of = job.available() <= payables.available() ? Cause::kBudget : Cause::kFunds;

  Terms terms{.ceiling = std::min(ceiling_of(job), std::max(asked, highest))};
  const auto hold_at = [&](Price price) {
    return hold_for(price, demand.cores, run, demand.open_ended());
  };
  const Duration foreseen = demand.open_ended() ? std::min<Duration>(run, 1min) : run;
  if (asked > terms.ceiling || !countable(asked, demand.cores, foreseen)) {
    return {.obstacle = Cause::kPrice};
  }
  // The ceiling must fit the credit limit too. Otherwise a seller could quote 0 to pass the limit,
  // and then accept at the ceiling.
  if (!countable(terms.ceiling, demand.cores, foreseen) ||
      !payables.has_credit(seller.party, hold_at(terms.ceiling))) {
    terms.ceiling = asked;
  }
  terms.hold = hold_at(asked);
  if (demand.open_ended()) {
    const Money least =
        std::max(cost_of(asked, demand.cores, kShortestPurchase), Money{asked.millionths > 0});
    if (least > money) {
      return {.obstacle = short_of};
    }
    terms.allowance = std::max(share_of(job, money), least);
    terms.hold = std::min(terms.hold, terms.allowance);
  } else {
    if (terms.hold > money) {
      return {.obstacle = short_of};
    }
    if (money != Money::unlimited()) {
      terms.ceiling = std::clamp(price_within(money, demand.cores, run), asked, terms.ceiling);
    }
    terms.allowance = cost_of(terms.ceiling, demand.cores, run);
    if (demand.checkpoints) {
      const Money with_saving =
          cost_of(terms.ceiling, demand.cores, seller.longest_run(demand, now));
      terms.allowance = std::clamp(share_of(job, money), terms.allowance, with_saving);
    }
  }
  terms.obstacle = payables.has_credit(seller.party, terms.hold) ? Cause::kNone : Cause::kCredit;
  return terms;
}

bool BrokerState::keep_waiting(Job& job, Cause cause, Context& context) {
  const bool about_money = for_want_of_money(cause) && cause != Cause::kCredit;
  const Money unspent = std::min(job.unspent(), payables.unspent());
  if (about_money &&
      !directory->affords(party, job.submission(), ceiling_for(job.bid_limit()), unspent)) {
    task_table.give_up(job, Outcome::kUnplaced, {cause}, context);
    return false;
  }
  if (context.now() > last_chance(job)) {
    task_table.give_up(job, Outcome::kUnplaced,
                       {for_want_of_money(cause) ? cause : Cause::kDeadline}, context);
    return false;
  }
  if (job.waits.cause != cause) {
    task_table.explain(
        job, cause == Cause::kCredit ? lack_of_credit(job, context.now()) : Reason{cause}, context);
  }
  return true;
}

/// Names the seller at which the job comes closest to fitting the credit limit.
Reason BrokerState::lack_of_credit(const Job& job, Time now) const {
  const Listing* closest = nullptr;
  Money needed;
  for (const auto& seller : directory->present()) {
    if (seller->free_to(party) || !seller->obstacle(party, job.demand(), job.spec()).empty()) {
      continue;
    }
    const Terms own = terms(job, *seller, seller->base_price, {}, now);
    if (own.hold > Money{} &&
        (closest == nullptr || own.hold - payables.credit_left(seller->party) <
                                   needed - payables.credit_left(closest->party))) {
      closest = seller.get();
      needed = own.hold;
    }
  }
  if (closest == nullptr) {
    return {Cause::kCredit};
  }
  return because(
      Cause::kCredit,
      fmt::format("it needs a hold of at least {} credits at {}, and the credit limit leaves {}; "
                  "give a shorter --time, or see 'gridmarket credit PEER LIMIT'",
                  to_string(needed), closest->name,
                  to_string(payables.credit_left(closest->party))));
}

Price BrokerState::most_payable(const Job& job, const Listing& seller, Time now) const {
  const Demand demand = job.demand_on(seller);
  if (demand.open_ended() || job.unspent() == Money::unlimited()) {
    return ceiling_of(job);
  }
  // A cost is rounded to the nearest thousandth.
  return std::min(ceiling_of(job), price_within(job.unspent() + Money{1}, demand.cores,
                                                seller.run_limit(demand, now)));
}

Time BrokerState::last_chance(const Job& job) const {
  const Demand& demand = job.demand();
  if (demand.deadline == kNever || demand.open_ended()) {
    return demand.deadline;
  }
  return demand.deadline - at_speed(demand.estimate, directory->fastest_speed());
}

Duration BrokerState::longest_pause(const Job& job, Time now) const {
  return std::clamp((last_chance(job) - now) / 4, rules->retry,
                    kLongestPauseInRetries * rules->retry);
}

void BrokerState::miss_renewal(Party seller, Time now) {
  Health& health = health_[seller];
  // All of a seller's silent attempts in one round of checks count as one sign.
  if (now - health.observed() >= rules->leases(kLeasesPerCheck / 2)) {
    health.observe(HealthSign::kMissedKeepAlive, now);
  }
}

void BrokerState::learn(const Dispatch& dispatch, const Execution& execution, Time now) {
  const Party seller = dispatch.seller;
  const bool lost = execution.ending == Ending::kLost;
  std::erase(dispatch.job.unfit, seller);
  // A mistyped command says nothing of the seller's health, and must not hold up other jobs.
  const Cause cause = execution.reason.cause;
  if ((lost && cause == Cause::kNoMatch) || cause == Cause::kMisconduct) {
    dispatch.job.unfit.push_back(seller);
    return;
  }
  if (lost || health_.contains(seller)) {
    health_[seller].observe(lost ? HealthSign::kFailedAttempt : HealthSign::kSuccess, now);
  }
  if (execution.ending <= Ending::kFailed) {
    matching.file_holders.learn(dispatch.job, seller);
  }
  Colony* colony = selection->colony();
  if (lost && colony != nullptr) {
    colony->reinforce(seller, execution.ran, kForever);
  }
  if (execution.ending != Ending::kSucceeded) {
    return;
  }
  matching.learn(dispatch.job, seller, now - dispatch.offered);
  if (colony != nullptr) {
    // The colony compares with the time billed and not the estimate, since a generous estimate is
    // no merit of the seller's.
    colony->reinforce(seller, std::max(execution.ran, 1us), execution.period.length());
  }
}

Price BrokerState::ceiling_of(const Job& job) const {
  return ceiling_for(job.demand().bid);
}

/// Tasks with no estimate split the money evenly among as many as the grid can run at once.
Money BrokerState::share_of(const Job& job, Money money) const {
  if (money == Money::unlimited()) {
    return money;
  }
  const std::int64_t room = directory->cores() / job.demand().cores - job.dispatched();
  return {money.thousandths / std::clamp<std::int64_t>(room, 1, job.waiting())};
}

}  // namespace gridmarket
