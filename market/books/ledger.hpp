// A party's mutual-credit accounts: one for each peer, with what it has paid and been paid.
#pragma once

#include <memory>

#include "market/values/id_table.hpp"
#include "market/values/money.hpp"

namespace gridmarket {

/// One direction of all the accounts. A total only rises, so a lost message is healed by the next
/// and a repeated one changes nothing.
class LedgerColumn {
 public:
  Money total(Party peer) const { return totals_.of(peer); }
  /// The money held for work that is agreed and not yet settled.
  Money held(Party peer) const { return holds_.of(peer); }

  /// A negative change releases money.
  void hold(Party peer, Money change);
  /// Adds a payment, and returns the total.
  Money post(Party peer, Money amount) { return totals_[peer] += amount; }
  /// Raises the total to the one that a peer reports, and returns the rise.
  Money raise(Party peer, Money total);

 private:
  IdTable<Party, Money, 1> totals_;
  /// Only the holds that are not 0, which are few.
  IdTable<Party, Money, 8> holds_;
};

/// The credit limits that the two sides of an account have set.
struct CreditLimits {
  Money own;
  Money peers = Money::unlimited();

  Money lower() const { return std::min(own, peers); }
};

/// Every payment is entered twice, in the payer's ledger and in the payee's. A party's broker
/// writes only the column `paid`, and its resource only `received`.
class Ledger {
 public:
  explicit Ledger(Money default_limit) : default_limit_(default_limit) {}

  CreditLimits limits(Party peer) const;
  bool has_limits(Party peer) const { return limits_.contains(peer); }
  void set_own_limit(Party peer, Money limit) { limits_to_change(peer).own = limit; }
  void set_peers_limit(Party peer, Money limit) { limits_to_change(peer).peers = limit; }

  /// Whether our net debt to the peer, with all holds and `more`, stays within both limits.
  bool may_buy(Party peer, Money more) const;
  /// Whether the peer's net debt to us, with all holds and `more`, stays within our own limit.
  bool may_sell(Party peer, Money more) const;

  /// Replaces one column, and the limits that its role keeps, with those that the role has
  /// restored.
  void adopt(LedgerColumn Ledger::* column, Ledger& restored);

  LedgerColumn paid;
  LedgerColumn received;

 private:
  CreditLimits& limits_to_change(Party peer) {
    return limits_.try_emplace(peer, CreditLimits{default_limit_}).first.value();
  }

  Money default_limit_;
  /// Most accounts of a simulation keep the default, and have no entry here.
  IdMap<Party, CreditLimits> limits_;
};

/// A role's way to its party's ledger. The role restores its column into a ledger of its own, which
/// a host may do on any thread, and moves to the shared ledger, if there is one, when it starts.
class LedgerHandle {
 public:
  LedgerHandle(Money default_limit, std::shared_ptr<Ledger> shared)
      : own_(default_limit), shared_(std::move(shared)) {}

  void start(LedgerColumn Ledger::* column) {
    if (shared_) {
      shared_->adopt(column, own_);
      sharing_ = true;
    }
  }

  Ledger* operator->() { return sharing_ ? shared_.get() : &own_; }
  const Ledger* operator->() const { return sharing_ ? shared_.get() : &own_; }

 private:
  bool sharing_ = false;
  Ledger own_;
  std::shared_ptr<Ledger> shared_;
};

/// What to hold for a task that has been under way for `elapsed`: the cost of its whole run if it
/// has an estimate, and otherwise of a minute, growing as it runs.
inline Money hold_for(Price price, int cores, Duration run_limit, bool open_ended,
                      Duration elapsed = {}) {
  const Duration held = open_ended ? std::max<Duration>(1min, elapsed) : run_limit;
  return cost_of(price, cores, std::min(held, run_limit));
}

}  // namespace gridmarket
