// Every message, in one envelope type.
#pragma once

#include <variant>

#include "protocols/address.hpp"
#include "protocols/bidding.hpp"
#include "protocols/discovery.hpp"
#include "protocols/gossip.hpp"
#include "protocols/local.hpp"
#include "protocols/reports.hpp"
#include "protocols/trade.hpp"

namespace gridmarket {

/// Only a message that names its fields can travel between nodes, so a peer cannot forge a local
/// one. It travels under its place in this list: add new messages at the end.
using Message = std::variant<
    // Local
    Timer, Submit, CancelJob, Abandon, Staging, Finished, WorkEnded, Relist, Drain, SetLimit,
    Counterflow,
    // Trade
    Inquiry, Quote, Advert, Call, Withdraw, Offer, Accept, Refuse, Started, Cancel, Result, Settle,
    Renew, Chase, Statement, Receipt,
    // Discovery
    Register, Quit, KeepAlive, Alive, Subscribe, Publish,
    // Membership
    Gossip, Survey, Partner, Ban,
    // Reports
    Watch, Unwatch, Report, Query, States, Readings,
    // Reservations
    Reserve, ChangeReservation, ReleaseReservation, AskAvailability, Availability, Hold, Confirm,
    Unhold, Release, Booked, SettleBooking,
    // Bidding
    Bid, Retract, Unallotted, Enlist, Ask, Allot, Award, Remit>;

/// A bit for each kind of message whose type passes `test`, by its place in the list.
template <class... Kinds>
consteval std::uint64_t kinds_where(const std::variant<Kinds...>* /*list*/, auto test) {
  static_assert(sizeof...(Kinds) <= 64);
  int place = 0;
  std::uint64_t bits = 0;
  ((bits |= std::uint64_t{test(std::type_identity<Kinds>{})} << place++), ...);
  return bits;
}

/// Tells by one shift whether the message is of any of these types.
template <class... Kinds>
bool is_one_of(const Message& message) {
  constexpr auto kBits = kinds_where(
      static_cast<Message*>(nullptr),
      []<class Kind>(std::type_identity<Kind>) { return (std::same_as<Kind, Kinds> || ...); });
  return (kBits >> message.index() & 1) != 0;
}

inline bool owns_memory(const Message& message) {
  constexpr auto kBits = kinds_where(
      static_cast<Message*>(nullptr),
      []<class Kind>(std::type_identity<Kind>) { return !std::is_trivially_destructible_v<Kind>; });
  return (kBits >> message.index() & 1) != 0;
}

/// Whether the message only shows who is alive, and so is counted apart from the market's own.
inline bool is_keep_alive(const Message& message) {
  return is_one_of<KeepAlive, Alive, Renew, Gossip, Survey>(message);
}

struct Envelope {
  Address from;
  Address to;
  Message message;
};

}  // namespace gridmarket
