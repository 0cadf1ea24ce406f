// A buyer's money: its funds, and what it has paid and holds for each seller.
#pragma once

#include <vector>

#include "actors/roles.hpp"
#include "market/books/ledger.hpp"

namespace gridmarket {

class Payables {
 public:
  Payables(const RoleConfig& config, Money funds);

  void recall(const Payable& fact);
  void start() { ledger_.start(&Ledger::paid); }

  /// The funds that are not spent, and the part of them that is not set aside for open attempts.
  Money unspent() const { return funds_; }
  Money available() const { return funds_ == Money::unlimited() ? funds_ : funds_ - earmarked_; }
  /// A negative change releases.
  void earmark(Money change) { earmarked_ += change; }

  /// Whether both sides' credit limits leave room for `more`.
  bool has_credit(Party seller, Money more) const;
  Money limit(Party seller) const { return ledger_->limits(seller).lower(); }
  /// How much more could be held for the seller.
  Money credit_left(Party seller) const {
    const Money most = limit(seller);
    // A seller may have named a total or a limit that is too large to add to, so compare first.
    const Money debt = ledger_->paid.total(seller) - ledger_->received.total(seller);
    const Money room = most - ledger_->paid.held(seller);
    if (most == Money::unlimited() || (debt < Money{} && room > Money::unlimited() + debt)) {
      return Money::unlimited();
    }
    return debt < room ? room - debt : Money{};
  }
  void hold(Party seller, Money change, Context& context);
  /// Puts back a hold that was in force before a restart.
  void recall_hold(Party seller, Money hold) { ledger_->paid.hold(seller, hold); }

  /// Releases `hold`, pays `amount`, and tells the seller that the attempt is closed.
  void settle(Party seller, const Attempt& attempt, Money hold, Money amount, Context& context);

  /// Returns all that the payee has now been paid.
  Money pay(Party payee, Money amount, TaskId task, Context& context);

  void set_limit(Party peer, Money limit, Context& context);
  /// Returns whether the seller has changed its limit.
  bool acknowledge(const Receipt& receipt, Party seller, Context& context);

  /// Queues a new statement for the peer, if we have an account with it.
  void restate(Party peer);
  bool owes_statements() const { return !unacknowledged_.empty(); }
  void send_statements(Context& context);

 private:
  void spend(Money amount);
  void record(Party peer, Context& context) const;

  Party party_;
  Money funds_;
  Money earmarked_;
  /// The peers that may not know their latest total or limit. A peer may be here several times.
  std::vector<Party> unacknowledged_;
  LedgerHandle ledger_;
};

}  // namespace gridmarket
