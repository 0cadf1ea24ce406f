#include "sims/engine/event_queue.hpp"

#include <span>

#include "market/input_error.hpp"

namespace gridmarket::sims {

void EventQueue::set_timer(Time at, Address owner, Timer timer) {
  if (at >= kNever) {
    throw InputError("the simulation runs past the end of its clock, 36,000 years on");
  }
  send(std::max(at - now_, Duration{}), {owner.party, RoleKind::kHost}, owner, timer);
}

EventQueue::Event& EventQueue::grow() {
  return events_.emplace_back();
}

void EventQueue::defer(Event& event) {
  heap_.push({event.stamp, &event});
  soonest_deferred_ = heap_.top().stamp;
}

EventQueue::Event* EventQueue::take_deferred() {
  Event* event = heap_.top().event;
  heap_.pop();
  if (heap_.empty()) {
    soonest_deferred_ = {Time::max()};
  } else {
    soonest_deferred_ = heap_.top().stamp;
    // The one after is among the root's children.
    for (const Deferred& child :
         std::span(&heap_.top() + 1, std::min<std::size_t>(heap_.size() - 1, 2))) {
      __builtin_prefetch(child.event);
      __builtin_prefetch(&child.event->envelope.message);
    }
  }
  return event;
}

}  // namespace gridmarket::sims
