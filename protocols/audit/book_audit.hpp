// The promises about money: it is conserved, stays within funds and limits, and both books agree.
#pragma once

#include <map>

#include "protocols/audit/auditor.hpp"

namespace gridmarket {

class BookAudit {
 public:
  void set_funds(Party buyer, Money funds) { funds_[buyer] = funds; }

  void note(Party buyer, const TaskChanged& fact);
  void note(Party payer, const Payable& fact);
  void note(Party payee, const Receivable& fact);
  void note(Party party, const Paid& fact);

  void check_end() const;

 private:
  /// One direction between two parties, as each of them has it.
  struct Flow {
    Payable payable;
    Money received;
    /// The sums of the lines in each one's ledger.
    Money payer_lines;
    Money payee_lines;
    /// The next change of the hold is for a new offer.
    bool offering = false;
  };

  std::map<std::pair<Party, Party>, Flow> flows_;
  std::map<Party, Money> funds_;
};

}  // namespace gridmarket
