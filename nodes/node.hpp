// A member of a grid on a real machine: the market's roles, and the parts that host them.
#pragma once

#include "nodes/buying/collector.hpp"
#include "nodes/buying/input_gatherer.hpp"
#include "nodes/buying/input_relay.hpp"
#include "nodes/buying/reservation_cache.hpp"
#include "nodes/control/server.hpp"
#include "nodes/hosting/books.hpp"
#include "nodes/hosting/peers.hpp"
#include "nodes/hosting/supervisor.hpp"
#include "nodes/selling/worker.hpp"
#include "nodes/sharing/shared_sources.hpp"

namespace gridmarket::nodes {

/// A node trades from its construction to its destruction. Its parts are public for the handlers,
/// which answer the owner's commands.
class Node {
 public:
  /// `must_stop` is called, on another thread, when a drain or a shutdown is complete or the node
  /// has met a fault that it must not go on with. Throws InputError.
  Node(const StartOptions& start_options, std::function<void()> must_stop);
  ~Node() { close(); }

  /// Why the node must stop, if that is for a fault.
  std::optional<std::string> fault() const;
  void tell(RoleKind role, Message message);

  NodeEnvironment environment;
  TwinDetector twin_detector{environment, std::bind_front(&Node::fail, this)};
  Peers peers{environment, std::bind_front(&Node::on_peer_reconnected, this)};
  Books books{environment};
  JobNotifier notifier;
  ReservationCache reservation_cache;
  HostMessages host_messages;
  InputRelay input_relay{environment.clock, host_messages, notifier};
  JobBlobs job_blobs{environment};
  SharedSources shared_sources{environment, job_blobs};
  Journal journal;
  Collector collector;
  InputGatherer input_gatherer;
  Worker worker;
  /// It answers nothing until open_to_commands() is called on this node.
  ControlServer control;

 private:
  void open();
  void close();
  void fail(const std::string& cause);
  std::vector<RoleRecipe> recipes();
  void receive(const Delivery& delivery);
  void deliver(Envelope&& envelope);
  void on_host_message(Party from, const HostMessage& host_message);
  void on_commit(const std::vector<DatedFact>& facts);
  void warn_of_moves(const Fact& fact) const;
  void follow_roster();
  void relist();
  void on_peer_reconnected(Party peer);
  void forget_reservations();

  std::function<void()> must_stop_;
  mutable std::mutex fault_mutex_;
  std::optional<std::string> fault_;
  UseMeter meter_{environment.folder.path()};
  TaskPool timers_{1};
  Supervisor supervisor_;
};

}  // namespace gridmarket::nodes
