// Everything that is yet to happen in a simulation, by time and then in the order it was caused.
#pragma once

#include <deque>

#include "protocols/message.hpp"
#include "sims/time_wheel.hpp"

namespace gridmarket::sims {

/// Messages of equal delay arrive in the order they were sent, so the two usual delays, none and
/// the scenario's latency, each get a plain queue. Only the rest need sorting. An envelope stays
/// where it was written until it has been handled.
class EventQueue {
 public:
  EventQueue(Time start, Duration usual_delay)
      : now_(start), usual_delay_(usual_delay), deferred_(start) {}
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

  Time now() const { return now_; }
  Duration usual_delay() const { return usual_delay_; }

  /// Where to construct the message that `post` sends. It moves with each `post`, and only then.
  Message& sheet() { return blank_->envelope.message; }
  void post(Duration delay, Address from, Address to) {
    enqueue(*std::exchange(blank_, &take_vacant()), delay, from, to);
  }

  void send(Duration delay, Address from, Address to, Message&& message);
  void set_timer(Time at, Address owner, Timer timer);

  /// Advances the clock to the next event, which stays valid until the next call. Null if there is
  /// none. `foresee` is told whose timer or slow message is the next, whenever one comes due.
  Envelope* pop(auto foresee) {
    release_current();
    Lane& lane = at_once_.first == nullptr || usual_.precedes(at_once_) ? usual_ : at_once_;
    if (lane.first != nullptr && lane.first->stamp < soonest_deferred_) {
      current_ = std::exchange(lane.first, lane.first->next);
      now_ = current_->stamp.time;
      return &current_->envelope;
    }
    if (deferred_.empty()) {
      return nullptr;
    }
    foresee(take_deferred());
    return &current_->envelope;
  }

 private:
  struct Stamp {
    Time time;
    std::uint64_t order = 0;

    bool operator<(const Stamp& other) const {
      return time != other.time ? time < other.time : order < other.order;
    }
  };

  struct OwnsMemory {
    template <class Kind>
    constexpr bool operator()(std::type_identity<Kind> /*kind*/) const {
      return !std::is_trivially_destructible_v<Kind>;
    }
  };

  /// The message of a vacant one needs no destruction.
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
      return first != nullptr && first->stamp < other.first->stamp;
    }
  };

  /// A slow message, or else a timer, which takes no event until it is due.
  struct Deferred : Stamp {
    Address to;
    Event* event = nullptr;
    Timer timer;
  };

  Event& take_vacant() {
    return vacant_ != nullptr ? *std::exchange(vacant_, vacant_->next) : grow();
  }

  void release_current() {
    if (Event* event = std::exchange(current_, nullptr)) {
      if (is_of_kind<OwnsMemory>(event->envelope.message)) {
        event->envelope.message.emplace<Timer>();
      }
      event->next = std::exchange(vacant_, event);
    }
  }

  void enqueue(Event& event, Duration delay, Address from, Address to) {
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
  }

  [[gnu::noinline]] Event& grow();
  [[gnu::noinline]] void defer(Event& event);
  void defer(const Deferred& deferred);
  /// Makes it current, and returns the address of the one after.
  Address take_deferred();

  std::deque<Event> events_;
  Time now_;
  Duration usual_delay_;
  std::uint64_t caused_ = 0;
  Event* vacant_ = nullptr;
  Event* blank_ = &grow();
  Event* current_ = nullptr;
  Lane at_once_;
  Lane usual_;
  Stamp soonest_deferred_{Time::max()};
  TimeWheel<Deferred> deferred_;
};

}  // namespace gridmarket::sims
