#include "market/reason.hpp"

namespace gridmarket {

Reason because(Cause cause, std::string detail) {
  return {cause, std::make_shared<const std::string>(std::move(detail))};
}

std::string to_string(const Reason& reason) {
  if (reason.detail) {
    return *reason.detail;
  }
  switch (reason.cause) {
    case Cause::kNone:
      return "";
    case Cause::kNoMatch:
      return "no resource can run it";
    case Cause::kSellersDown:
      return "every resource that could run it is down";
    case Cause::kBusy:
      return "no resource has room for it yet";
    case Cause::kDeadline:
      return "no resource can finish it by its deadline";
    case Cause::kPrice:
      return "the price is above the most that its user will pay";
    case Cause::kBudget:
      return "its budget does not cover it";
    case Cause::kFunds:
      return "its user's funds do not cover it";
    case Cause::kCredit:
      return "at the credit limit; see 'gridmarket balance' and 'gridmarket credit PEER LIMIT'";
    case Cause::kNotForSale:
      return "the resource does not sell to this buyer";
    case Cause::kDraining:
      return "the resource is draining";
    case Cause::kUnpaidBills:
      return "the resource holds too many void bills of this buyer";
    case Cause::kTimeLimit:
      return "it outran its time limit";
    case Cause::kExitCode:
      return "its command failed";
    case Cause::kLost:
      return "its resource stopped answering";
    case Cause::kCancelled:
      return "cancelled by its user";
    case Cause::kUnbooked:
      return "the resource holds no such reservation for its user";
    case Cause::kOutsideReservation:
      return "it needs more cores or time than its reservation has";
    case Cause::kInUse:
      return "a reservation that has begun, or that has tasks, can only be made longer";
    case Cause::kTakesNoBookings:
      return "the resource cannot guarantee a start, and takes no bookings";
    case Cause::kMisconduct:
      return "its resource broke the rules";
    case Cause::kEvicted:
      return "its resource needed the cores back";
    case Cause::kBooked:
      return "a booking is in the way";
    case Cause::kSilent:
      return "its seller is silent; it goes on there if the seller returns, or starts elsewhere";
    case Cause::kAwaitsParents:
      return "it waits for another job";
    case Cause::kAwaitsInputs:
      return "the outputs that it takes from other jobs are being copied";
    case Cause::kParentFailed:
      return "a job that it waited for did not succeed";
    case Cause::kTooManyFailures:
      return "too many other items had failed";
  }
  return "the cause is unknown to this version of gridmarket";
}

}  // namespace gridmarket
