// Which of the causes that keep a task waiting are about money.
#pragma once

#include "market/reason.hpp"

namespace gridmarket {

/// Whether the cause is one that more money, or money set free, would remove.
inline bool for_want_of_money(Cause cause) {
  return cause == Cause::kPrice || cause == Cause::kBudget || cause == Cause::kFunds ||
         cause == Cause::kCredit;
}

}  // namespace gridmarket
