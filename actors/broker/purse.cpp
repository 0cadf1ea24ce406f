#include "actors/broker/purse.hpp"

#include <algorithm>

namespace gridmarket {

Purse::Purse(const Charter& charter, Money funds)
    : party_(charter.party),
      sells_too_(charter.buys_and_sells),
      states_(charter.rules->lease > Duration{}),
      default_limit_(charter.credit_limit),
      funds_(funds),
      ledger_(charter.credit_limit) {}

void Purse::recall(const Payable& fact) {
  spend(ledger_.raise(fact.peer, fact.total));
  apply(fact.peer, {fact.limit, fact.peer_limit});
  if (states_ && fact.peer != party_) {
    unacknowledged_.insert(fact.peer);
  }
}

void Purse::recall(const Receivable& fact) {
  ledger_.set_counterflow(fact.peer, fact.total);
}

bool Purse::has_credit(Party seller, Money more) const {
  return more == Money{} || ledger_.covers(seller, more);
}

void Purse::hold(Party seller, Money change, Context& context) {
  if (change != Money{}) {
    ledger_.hold(seller, change);
    record(seller, context);
  }
}

void Purse::settle(Party seller, const Attempt& attempt, Money hold, Money amount,
                   Context& context) {
  ledger_.hold(seller, Money{} - hold);
  if (hold != Money{} && amount == Money{}) {
    record(seller, context);
  }
  context.send(resource_of(seller), Settle{attempt, pay(seller, amount, attempt.task, context)});
}

Money Purse::pay(Party payee, Money amount, TaskId task, Context& context) {
  if (amount == Money{}) {
    return ledger_.total(payee);
  }
  const Money total = ledger_.post(payee, amount);
  record(payee, context);
  spend(amount);
  context.record(Paid{party_, payee, amount, task});
  if (states_) {
    unacknowledged_.insert(payee);
  }
  return total;
}

void Purse::set_limit(Party peer, Money limit, Context& context) {
  apply(peer, {limit, limits(peer).peers});
  record(peer, context);
  unacknowledged_.insert(peer);
}

bool Purse::acknowledge(const Receipt& receipt, Party seller, Context& context) {
  const Statement& held = receipt.statement;
  const bool ours = held.payer == party_ && held.payee == seller;
  if (ours && held.total > ledger_.total(seller) && context.authentic(held)) {
    // We signed for more than our books show, so they were restored from an old copy.
    const Money rise = ledger_.raise(seller, held.total);
    spend(rise);
    context.record(Paid{party_, seller, rise, {}});
    if (sells_too_) {
      context.send(resource_of(party_), Counterflow{seller, held.total});
    }
  }
  const Limits former = limits(seller);
  const Limits current{former.own, receipt.limit};
  apply(seller, current);
  record(seller, context);
  if (held.total == ledger_.total(seller) && held.limit == current.own) {
    unacknowledged_.erase(seller);
  }
  return current.peers != former.peers;
}

void Purse::restate(Party peer) {
  if (ledger_.total(peer) > Money{} || limits_.contains(peer)) {
    unacknowledged_.insert(peer);
  }
}

void Purse::send_statements(Context& context) {
  for (const Party seller : unacknowledged_) {
    Statement statement{party_, seller, ledger_.total(seller), limits(seller).own};
    if (sells_too_) {
      context.send(resource_of(party_), Counterflow{seller, statement.total});
    }
    context.sign(statement);
    context.send(resource_of(seller), std::move(statement));
  }
}

Purse::Limits Purse::limits(Party peer) const {
  const Limits* limits = find_in(limits_, peer);
  return limits != nullptr ? *limits : Limits{default_limit_};
}

void Purse::apply(Party peer, Limits limits) {
  limits_[peer] = limits;
  ledger_.set_limit(peer, std::min(limits.own, limits.peers));
}

void Purse::spend(Money amount) {
  if (funds_ != Money::unlimited()) {
    funds_ -= amount;
  }
}

void Purse::record(Party peer, Context& context) const {
  if (context.journals()) {
    const Limits both = limits(peer);
    context.record(Payable{peer, ledger_.total(peer), ledger_.held(peer), both.own, both.peers});
  }
}

}  // namespace gridmarket
