// Everything that is yet to happen in a simulation, by time and then in the order it was caused.
#pragma once

#include <deque>

#include "market/values/prefetch.hpp"
#include "protocols/message.hpp"
#include "sims/engine/lane.hpp"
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
  /// none. `usher` hears of the events that are to come, so that it can fetch what they will need.
  Envelope* pop(const auto& usher) {
    release_current();
    const bool usual = !usual_.empty() && (at_once_.empty() || usual_[0].stamp < at_once_[0].stamp);
    if (usual && usual_[0].stamp < soonest_deferred_) {
      current_ = &usual_.take();
      look_ahead(usher);
    } else if (!usual && !at_once_.empty() && at_once_[0].stamp < soonest_deferred_) {
      current_ = &at_once_.take();
    } else if (!deferred_.empty()) {
      usher.expect_timer(take_deferred());
    } else {
      return nullptr;
    }
    now_ = current_->stamp.time;
    return &current_->envelope;
  }

  /// Whether a message sent now would come too soon for the usher to hear that it is `on_its_way`.
  bool nearly_empty() const { return usual_.size() <= kOnItsWay; }

 private:
  /// How many places ahead in the usual lane each fetch begins. Each needs what the last fetched.
  static constexpr std::size_t kPosted = 16;
  static constexpr std::size_t kOnItsWay = 9;
  static constexpr std::size_t kAtTheDoor = 3;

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

  /// A slow message, or else a timer, which takes no event until it is due.
  struct Deferred : Stamp {
    Address to;
    Event* event = nullptr;
    Timer timer;
  };

  [[gnu::always_inline]] void look_ahead(const auto& usher) const {
    if (usual_.size() > kAtTheDoor) {
      usher.at_the_door(usual_[kAtTheDoor].envelope);
    }
    if (usual_.size() > kOnItsWay) {
      usher.on_its_way(usual_[kOnItsWay].envelope.to);
    }
    if (usual_.size() > kPosted) {
      prefetch(&usual_[kPosted]);
    }
  }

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
  Lane<Event> at_once_;
  Lane<Event> usual_;
  Stamp soonest_deferred_{Time::max()};
  TimeWheel<Deferred> deferred_;
};

}  // namespace gridmarket::sims
