#include "market/ledger.hpp"

#include <algorithm>

namespace gridmarket {

Ledger::Account Ledger::account(Party peer) const {
  const Account* account = find_in(accounts_, peer);
  return account != nullptr ? *account : Account{};
}

Ledger::Account Ledger::post(Party peer, Money hold, Money amount) {
  Account& account = accounts_[peer];
  account.held -= hold;
  account.total += amount;
  return account;
}

Ledger::Account Ledger::hold(Party peer, Money change) {
  Account& account = accounts_[peer];
  account.held += change;
  return account;
}

Money Ledger::raise(Party peer, Money total) {
  Account& account = accounts_[peer];
  const Money before = account.total;
  account.total = std::max(before, total);
  return account.total - before;
}

Money Ledger::limit(Party peer) const {
  const Terms* terms = find_in(terms_, peer);
  return terms != nullptr ? terms->limit : default_limit_;
}

void Ledger::set_limit(Party peer, Money limit) {
  terms(peer).limit = limit;
}

void Ledger::set_counterflow(Party peer, Money total) {
  Terms& own = terms(peer);
  own.counterflow = std::max(own.counterflow, total);
}

bool Ledger::covers(Party peer, Money more) const {
  const Terms* own = find_in(terms_, peer);
  const Terms terms = own != nullptr ? *own : Terms{default_limit_};
  if (terms.limit == Money::unlimited()) {
    return true;
  }
  const Account standing = account(peer);
  return more <= terms.limit &&
         standing.total - terms.counterflow <= terms.limit - more - standing.held;
}

Ledger::Terms& Ledger::terms(Party peer) {
  return terms_.try_emplace(peer, Terms{default_limit_}).first.value();
}

Money hold_for(Price price, int cores, Duration run_limit, bool open_ended, Duration elapsed) {
  const Duration held = open_ended ? std::max<Duration>(1min, elapsed) : run_limit;
  return cost_of(price, cores, std::min(held, run_limit));
}

}  // namespace gridmarket
