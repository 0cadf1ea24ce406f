// Everything that is yet to happen in a simulation, by time and then in the order it was caused.
#pragma once

#include <deque>
#include <queue>

#include "protocols/message.hpp"

namespace gridmarket::sims {

/// Messages of equal delay arrive in the order they were sent, so the two usual delays, none and
/// the scenario's latency, each get a plain queue. Only the rest pay for a heap. An envelope stays
/// where it was written until it has been handled.
class EventQueue {
 public:
  EventQueue(Time start, Duration usual_delay) : now_(start), usual_delay_(usual_delay) {}
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

  Time now() const { return now_; }
  Duration usual_delay() const { return usual_delay_; }
  bool empty() const {
    return heap_.empty() && at_once_.first == nullptr && usual_.first == nullptr;
  }

  void send(Duration delay, const Address& from, const Address& to, Message&& message) {
    Event& event = vacant_ != nullptr ? *std::exchange(vacant_, vacant_->next) : grow();
    event.stamp = {now_ + delay, ++caused_};
    event.envelope.from = from;
    event.envelope.to = to;
    if (delay == Duration{}) {
      at_once_.append(event);
    } else if (delay == usual_delay_) {
      usual_.append(event);
    } else {
      defer(event);
    }
    std::construct_at(&event.envelope.message, std::move(message));
  }

  void set_timer(Time at, Address owner, Timer timer);

  /// Advances the clock to the next event, which stays valid until the next call.
  Envelope& pop() {
    if (current_ != nullptr) {
      current_->envelope.message.emplace<Timer>();
      current_->next = std::exchange(vacant_, current_);
    }
    Lane& lane = usual_.precedes(at_once_) ? usual_ : at_once_;
    if (lane.first != nullptr && lane.first->stamp < soonest_deferred_) {
      current_ = std::exchange(lane.first, lane.first->next);
    } else {
      current_ = take_deferred();
    }
    now_ = current_->stamp.time;
    return current_->envelope;
  }

  /// The soonest timer or slow message, for warming the cache; may be null.
  const Envelope* next_deferred() const {
    return heap_.empty() ? nullptr : &heap_.top().event->envelope;
  }

 private:
  struct Stamp {
    Time time;
    std::uint64_t order = 0;

    /// Without a branch, which the heap would mispredict at every level.
    bool operator<(const Stamp& other) const {
      return time - Duration{order < other.order ? 1 : 0} < other.time;
    }
  };

  /// A vacant one holds a Timer, which needs no destruction.
  struct Event {
    Stamp stamp;
    Event* next = nullptr;
    Envelope envelope;
  };

  struct Lane {
    Event* first = nullptr;
    Event* last = nullptr;

    void append(Event& event) {
      event.next = nullptr;
      (first == nullptr ? first : last->next) = &event;
      last = &event;
    }
    bool precedes(const Lane& other) const {
      return other.first == nullptr || (first != nullptr && first->stamp < other.first->stamp);
    }
  };

  struct Deferred {
    Stamp stamp;
    Event* event = nullptr;
    bool operator<(const Deferred& other) const { return other.stamp < stamp; }
  };

  [[gnu::noinline]] Event& grow();
  [[gnu::noinline]] void defer(Event& event);
  Event* take_deferred();

  Time now_;
  Duration usual_delay_;
  std::uint64_t caused_ = 0;
  Event* vacant_ = nullptr;
  Event* current_ = nullptr;
  Lane at_once_;
  Lane usual_;
  Stamp soonest_deferred_{Time::max()};
  std::priority_queue<Deferred> heap_;
  std::deque<Event> events_;
};

}  // namespace gridmarket::sims
