// Why a task was refused, waits, or ended as it did.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "market/values/fields.hpp"

namespace gridmarket {

/// Stored and sent by number: add new causes at the end. Older nodes show them as unknown.
enum class Cause : std::uint8_t {
  kNone,
  kNoMatch,
  kSellersDown,
  kBusy,
  kDeadline,
  kPrice,
  kBudget,
  kFunds,
  kCredit,
  kNotForSale,
  kDraining,
  kUnpaidBills,
  kTimeLimit,
  kExitCode,
  kLost,
  kCancelled,
  kUnbooked,
  kOutsideReservation,
  kInUse,
  kTakesNoBookings,
  kMisconduct,
  kEvicted,
  kBooked,
  kSilent,
  kAwaitsParents,
  kAwaitsInputs,
  kParentFailed,
  kTooManyFailures,
};

/// Whether a job that waits for this cause waits for other jobs, or for their outputs.
constexpr bool blocks(Cause cause) {
  return cause == Cause::kAwaitsParents || cause == Cause::kAwaitsInputs;
}

struct Reason {
  Cause cause = Cause::kNone;
  /// Words that say more than the cause does, and are shown in its place.
  std::shared_ptr<const std::string> detail;

  GRIDMARKET_RECORD(tag(1, cause), tag(2, detail))
};

Reason because(Cause cause, std::string detail);

/// A phrase for the user; empty for kNone.
std::string to_string(const Reason& reason);

}  // namespace gridmarket
