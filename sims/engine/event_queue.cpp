#include "sims/engine/event_queue.hpp"

#include "market/input_error.hpp"

namespace gridmarket::sims {

EventQueue::EventQueue(Time start, Duration usual_delay) : now_(start) {
  lanes_[1].delay = usual_delay;
}

void EventQueue::send(Duration delay, Address from, Address to, Message&& message) {
  for (Lane& lane : lanes_) {
    if (lane.delay == delay) {
      if (lane.letters.full()) {
        lane.letters.set_capacity(2 * lane.letters.capacity());
      }
      lane.letters.push_back({{now_ + delay, ++caused_}, {from, to, std::move(message)}});
      return;
    }
  }
  park(now_ + delay, {from, to, std::move(message)});
}

void EventQueue::set_timer(Time at, Address owner, Timer timer) {
  if (at >= kNever) {
    throw InputError("the simulation runs past the end of its clock, 36,000 years on");
  }
  park(std::max(at, now_), {{owner.party, RoleKind::kHost}, owner, timer});
}

bool EventQueue::pop(Envelope& event) {
  Stamp first = heap_.empty() ? Stamp{kNever} : heap_.top().stamp;
  Lane* winner = nullptr;
  for (Lane& lane : lanes_) {
    if (!lane.letters.empty() && lane.letters.front().stamp < first) {
      first = lane.letters.front().stamp;
      winner = &lane;
    }
  }
  if (winner != nullptr) {
    event = std::move(winner->letters.front().envelope);
    winner->letters.pop_front();
  } else if (heap_.empty()) {
    return false;
  } else {
    vacant_.push_back(heap_.top().place);
    event = std::move(parked_[vacant_.back()]);
    heap_.pop();
  }
  now_ = first.time;
  return true;
}

void EventQueue::park(Time at, Envelope&& event) {
  if (vacant_.empty()) {
    vacant_.push_back(static_cast<std::uint32_t>(parked_.size()));
    parked_.emplace_back();
  }
  parked_[vacant_.back()] = std::move(event);
  heap_.push({{at, ++caused_}, vacant_.back()});
  vacant_.pop_back();
}

}  // namespace gridmarket::sims
