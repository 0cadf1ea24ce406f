#include "nodes/network/outbox.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kWriteBytes = 64 << 10;

std::size_t weight_of(const Frame& frame) {
  return sizeof frame + frame.bytes.size();
}

}  // namespace

Outbox::Pushed Outbox::push(Party to, Frame frame) {
  const std::size_t weight = weight_of(frame);
  if (frame.bytes.size() > kMaxFrameBytes || weight > queue_bytes_) {
    return Pushed::kRefused;
  }
  const std::scoped_lock lock(mutex_);
  const auto [peer, first] = peers_.try_emplace(to);
  Queue& queue = is_bulk(frame.channel) ? peer->second.bulk : peer->second.urgent;
  if (queue.bytes + weight > queue_bytes_) {
    return Pushed::kRefused;
  }
  queue.bytes += weight;
  queue.frames.push_back(std::move(frame));
  return first ? Pushed::kFirst : Pushed::kBehindOthers;
}

std::vector<Frame> Outbox::take(Party to) {
  std::vector<Frame> taken;
  const std::scoped_lock lock(mutex_);
  const auto peer = peers_.find(to);
  if (peer == peers_.end() || held_.contains(to)) {
    return taken;
  }
  auto& [urgent, bulk] = peer->second;
  std::size_t bytes = 0;
  for (Queue* queue : {&urgent, &bulk}) {
    while (!queue->frames.empty() && bytes < kWriteBytes) {
      const std::size_t weight = weight_of(queue->frames.front());
      bytes += weight;
      queue->bytes -= weight;
      taken.push_back(std::move(queue->frames.front()));
      queue->frames.pop_front();
    }
  }
  if (urgent.frames.empty() && bulk.frames.empty()) {
    peers_.erase(peer);
  }
  return taken;
}

bool Outbox::has_frames_for(Party to) const {
  const std::scoped_lock lock(mutex_);
  return peers_.contains(to);
}

void Outbox::clear(Party to) {
  const std::scoped_lock lock(mutex_);
  peers_.erase(to);
}

void Outbox::hold(Party to) {
  const std::scoped_lock lock(mutex_);
  held_.insert(to);
}

void Outbox::release(Party to) {
  const std::scoped_lock lock(mutex_);
  held_.erase(held_.find(to));
}

}  // namespace gridmarket::nodes
