// Every message, in one envelope type.
#pragma once

#include <variant>

#include "protocols/address.hpp"
#include "protocols/discovery.hpp"
#include "protocols/gossip.hpp"
#include "protocols/local.hpp"
#include "protocols/trade.hpp"

namespace gridmarket {

/// Only a message that names its fields can travel between nodes, so a peer cannot forge a local
/// one. It travels under its place in this list: add new messages at the end.
using Message = std::variant<
    // Local
    Timer, Submit, CancelJob, Staging, Finished, WorkEnded, Relist, Drain, SetLimit, Counterflow,
    // Trade
    Inquiry, Quote, Advert, Call, Withdraw, Offer, Accept, Refuse, Started, Cancel, Result, Settle,
    Renew, Chase, Statement, Receipt,
    // Discovery
    Register, Quit, KeepAlive, Alive, Subscribe, Publish,
    // Membership
    Gossip, Survey, Partner, Ban>;

struct Envelope {
  Address from;
  Address to;
  Message message;
};

}  // namespace gridmarket
