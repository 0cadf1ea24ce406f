#include "nodes/network/network.hpp"

#include "nodes/network/switchboard.hpp"

namespace gridmarket::nodes {

Network::Network(Membership& membership, NetworkSettings settings)
    : switchboard_(std::make_unique<Switchboard>(membership, std::move(settings))) {}

Network::~Network() {
  stop();
}

void Network::receive(Channel channel, Receiver receiver) {
  switchboard_->receivers_[channel] = std::move(receiver);
}

void Network::pace(std::function<bool(Party)> is_ahead) {
  switchboard_->is_ahead_ = std::move(is_ahead);
}

void Network::start() {
  switchboard_->reactor_.start();
}

void Network::stop() {
  switchboard_->reactor_.post([this] { switchboard_->close_all(); });
  switchboard_->reactor_.stop();
}

const std::optional<Endpoint>& Network::listening() const {
  return switchboard_->settings_.listen;
}

void Network::locate(Party party, const Endpoint& address) {
  switchboard_->reactor_.post([this, party, address] { switchboard_->locate(party, address); });
}

bool Network::send(Party to, Channel channel, std::string bytes) {
  if (to == kNobody || to == switchboard_->membership_.key().party()) {
    return false;
  }
  const Outbox::Pushed pushed = switchboard_->outbox_.push(to, {channel, std::move(bytes)});
  if (pushed == Outbox::Pushed::kFirst) {
    switchboard_->reactor_.post([this, to] { switchboard_->forward(to); });
  }
  return pushed != Outbox::Pushed::kRefused;
}

void Network::drop(Party party) {
  // Here and not on the network's thread, so that the caller's next message is kept.
  switchboard_->outbox_.clear(party);
  switchboard_->outbox_.hold(party);
  switchboard_->reactor_.post([this, party] { switchboard_->drop(party); });
}

}  // namespace gridmarket::nodes
