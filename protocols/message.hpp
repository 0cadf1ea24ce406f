// Every message, in one envelope type.
#pragma once

#include <array>
#include <variant>

#include "protocols/address.hpp"
#include "protocols/bidding.hpp"
#include "protocols/discovery.hpp"
#include "protocols/gossip.hpp"
#include "protocols/local.hpp"
#include "protocols/reports.hpp"
#include "protocols/trade.hpp"

namespace gridmarket {

/// Only a message that has a kind (GRIDMARKET_KIND) can travel between nodes, so a peer cannot
/// forge a local one.
using Message = std::variant<
    // Local
    Timer, Submit, CancelJob, Abandon, Finished, WorkProgress, WorkEnded, TransferReport, Relist,
    Drain, Shutdown, Owners, SetLimit, PeerReconnected, CancelTask, RetryJob, InputsGathered,
    // Trade
    Inquiry, Quote, Advert, Defer, Call, Withdraw, Offer, Accept, Refuse, Started, Cancel, Result,
    Settle, Renew, StatusQuery, Statement, Receipt,
    // Discovery
    Register, Quit, KeepAlive, Alive, Subscribe, Publish, Idle, FindIdle, IdleSellers,
    // Membership
    Gossip, SyncRequest, Partner, Ban,
    // Reports
    Watch, Unwatch, Report, Query, States, Readings,
    // Reservations
    Reserve, ChangeReservation, ReleaseReservation, AskAvailability, Availability, Hold, Confirm,
    Unhold, Release, Booked, SettleBooking,
    // Bidding
    Bid, Retract, Unallotted, Enlist, Ask, Allot, Award, Remit>;

/// Whether the message's type passes `Test`, by one look in a table.
template <class Test, class... Kinds>
bool is_of_kind(const std::variant<Kinds...>& message) {
  static constexpr std::array kPasses{Test{}(std::type_identity<Kinds>{})...};
  return kPasses[static_cast<std::uint8_t>(message.index())];
}

template <class... Kinds>
struct AmongKinds {
  template <class Kind>
  constexpr bool operator()(std::type_identity<Kind> /*kind*/) const {
    return (std::same_as<Kind, Kinds> || ...);
  }
};

template <class... Kinds>
bool is_one_of(const Message& message) {
  return is_of_kind<AmongKinds<Kinds...>>(message);
}

/// Whether the message only shows who is alive, and so is counted apart from the market's own.
inline bool is_keep_alive(const Message& message) {
  return is_one_of<KeepAlive, Alive, Renew, Gossip, SyncRequest>(message);
}

struct Envelope {
  Address from;
  Address to;
  Message message;
};

}  // namespace gridmarket
