// A member of a grid on a real machine: the market's roles, and all that hosts them.
#pragma once

#include "nodes/buying/collector.hpp"
#include "nodes/buying/holdings.hpp"
#include "nodes/control/server.hpp"
#include "nodes/hosting/books.hpp"
#include "nodes/hosting/cast.hpp"
#include "nodes/hosting/peers.hpp"
#include "nodes/selling/workshop.hpp"

namespace gridmarket::nodes {

/// It trades from when it is made until it goes. Its parts are open to the desks, which answer the
/// owner's commands.
class Node {
 public:
  /// `drained` is called, on another thread, when a drain is complete. Throws InputError.
  Node(const Opening& opening, std::function<void()> drained);
  ~Node() { close(); }

  void open_to_commands();
  void tell(RoleKind role, Message message);

  Premises premises;
  Peers peers{premises, std::bind_front(&Node::reunite, this)};
  Books books{premises};
  Bulletin bulletin;
  Holdings holdings;
  Asides asides;
  Depot depot{premises};
  Journal journal;
  Collector collector;
  Workshop workshop;

 private:
  void open();
  void close();
  std::vector<RoleRecipe> recipes();
  void receive(const Delivery& delivery);
  void deliver(Envelope&& envelope);
  void hear(Party from, const Aside& aside);
  void on_commit(const std::vector<DatedFact>& facts);
  void follow_roster();
  void relist();
  void reunite(Party peer);
  void forget_reservations();

  std::function<void()> drained_;
  UseMeter meter_{premises.folder.path()};
  Errands timers_{premises.clock, 1};
  Cast cast_;
  ControlServer control_;
};

}  // namespace gridmarket::nodes
