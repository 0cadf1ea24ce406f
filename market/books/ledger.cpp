#include "market/books/ledger.hpp"

#include <algorithm>
#include <utility>

namespace gridmarket {

Money Ledger::held(Party peer) const {
  const auto hold = holds_.find(peer);
  return hold != holds_.end() ? hold->second : Money{};
}

void Ledger::hold(Party peer, Money change) {
  const auto hold = holds_.try_emplace(peer).first;
  hold->second += change;
  if (hold->second == Money{}) {
    holds_.erase(hold);
  }
}

Money Ledger::raise(Party peer, Money total) {
  Money& known = totals_[peer];
  const Money before = std::exchange(known, std::max(known, total));
  return known - before;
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
  return more <= terms.limit && total(peer) - terms.counterflow <= terms.limit - more - held(peer);
}

Ledger::Terms& Ledger::terms(Party peer) {
  return terms_.try_emplace(peer, Terms{default_limit_}).first.value();
}

Money hold_for(Price price, int cores, Duration run_limit, bool open_ended, Duration elapsed) {
  const Duration held = open_ended ? std::max<Duration>(1min, elapsed) : run_limit;
  return cost_of(price, cores, std::min(held, run_limit));
}

}  // namespace gridmarket
