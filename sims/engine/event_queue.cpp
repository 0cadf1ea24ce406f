#include "sims/engine/event_queue.hpp"

#include "market/input_error.hpp"

namespace gridmarket::sims {

void EventQueue::send(Duration delay, Address from, Address to, Message&& message) {
  Event& event = take_vacant();
  std::construct_at(&event.envelope.message, std::move(message));
  enqueue(event, std::max(delay, Duration{}), from, to);
}

void EventQueue::set_timer(Time at, Address owner, Timer timer) {
  if (at >= kNever) {
    throw InputError("the simulation runs past the end of its clock, 36,000 years on");
  }
  defer({{std::max(at, now_), ++caused_}, owner, nullptr, timer});
}

EventQueue::Event& EventQueue::grow() {
  return events_.emplace_back();
}

void EventQueue::defer(Event& event) {
  defer({event.stamp, event.envelope.to, &event});
}

void EventQueue::defer(const Deferred& deferred) {
  deferred_.add(deferred);
  soonest_deferred_ = std::min<Stamp>(soonest_deferred_, deferred);
}

Address EventQueue::take_deferred() {
  const Deferred due = deferred_.take();
  current_ = due.event != nullptr ? due.event : &take_vacant();
  if (due.event == nullptr) {
    current_->stamp = due;
    current_->envelope.from = {due.to.party, RoleKind::kHost};
    current_->envelope.to = due.to;
    std::construct_at(&current_->envelope.message, due.timer);
  }
  if (deferred_.empty()) {
    soonest_deferred_ = {Time::max()};
    return {};
  }
  const Deferred& next = deferred_.first();
  soonest_deferred_ = next;
  prefetch(next.event);
  return next.to;
}

}  // namespace gridmarket::sims
