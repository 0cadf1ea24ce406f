// How a gossip server speaks to another.
#pragma once

#include "actors/information/gossip/roll.hpp"
#include "actors/role.hpp"

namespace gridmarket {

inline void tell_peer(Party peer, Gossip gossip, const Roll& roll, Context& context) {
  gossip.digest = roll.digest();
  context.send(information_server_of(peer), std::move(gossip));
}

}  // namespace gridmarket
