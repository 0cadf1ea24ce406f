#include "actors/resource/advert_queue.hpp"

#include <algorithm>

namespace gridmarket {
namespace {

/// A round of calls reads at most this many adverts up to the first that must wait, and then this
/// many behind it. So an event's cost does not grow with the backlog.
constexpr int kCallingDepth = 1000;
constexpr int kPassingDepth = 250;
/// The most tasks that are called ahead for each that can run.
constexpr std::int64_t kDeepestLookahead = 256;
/// How long room is held, beyond the round trips and the buyer's wait for other calls.
constexpr Duration kCallPatience = 3s;

}  // namespace

void AdvertQueue::add(Party buyer, const Advert& advert, Context& context) {
  auto place = find(buyer, advert.job);
  if (place == entries_.end()) {
    // An advert that finds no room comes again with its buyer's next round.
    if (!setbacks_.entries.has_room_for(buyer) || advert.demand.cores > capacity_.listing->cores) {
      return;
    }
    setbacks_.entries.take(buyer);
    QueuedAdvert queued{.job = job_key(buyer, advert.job),
                        .owner = fair_share_.owner_of(buyer),
                        .demand = advert.demand,
                        .arrived = context.now(),
                        .ceiling = advert.ceiling};
    const AdvertRank rank{class_of(queued, context.now()), queued.owner,
                          -static_cast<std::int64_t>(advert.priority), advert.submitted,
                          ++arrivals_};
    place = places_[queued.job] = entries_.emplace(rank, queued).first;
  } else {
    // Take the new deadline. As clocks drift, a call made by the old one could bring an offer that
    // we refuse, again and again.
    Demand& demand = place->second.demand;
    const Price former_limit = place->second.most_payable();
    demand.deadline = advert.demand.deadline;
    demand.bid = advert.demand.bid;
    place->second.ceiling = advert.ceiling;
    const AdvertRank::Class& former = place->first.service_class;
    if (place->second.most_payable() != former_limit || former.underbid ||
        (former.deadline == kNever && context.now() >= demand.urgent_from())) {
      reclassify(place, context.now());
      place = find(buyer, advert.job);
    }
  }
  place->second.yields = advert.yields;
  place->second.evictions = advert.evictions;
  place->second.deferred = advert.evictions > 0;
  place->second.told_of_booking = false;
  place->second.told_of_price = false;
  claimant_ = advert.yields && claimant_ == &place->second ? nullptr : claimant_;
  set_count(place->second, std::max(advert.count, place->second.called));
  if (must_share(place->second, context.now())) {
    call_for(place->second, 1, context);
  }
}

void AdvertQueue::remove(Party buyer, JobId job, Time now) {
  if (const auto place = find(buyer, job); place != entries_.end()) {
    const QueuedAdvert withdrawn = place->second;
    if (withdrawn.demand.deadline != kNever && !place->first.service_class.underbid &&
        is_too_late(withdrawn, entry_of(withdrawn, now), now)) {
      capacity_.tariff.pricing().note_refusal();
    }
    erase(place);
    note_wait(withdrawn, now);
  }
}

void AdvertQueue::clear() {
  while (!entries_.empty()) {
    erase(entries_.begin());
  }
}

std::optional<SaleMade> AdvertQueue::take_call(Party buyer, JobId job, Time now) {
  const auto place = find(buyer, job);
  if (place == entries_.end() || place->second.called == 0) {
    return std::nullopt;
  }
  QueuedAdvert& queued = place->second;
  const QueuedAdvert answered = queued;
  queued.called_at = now;
  set_called(queued, queued.called - 1);
  set_count(queued, queued.count - 1);
  if (queued.count == 0) {
    erase(place);
  } else {
    AdvertRank rank = place->first;
    rank.since = now;
    rerank(place, rank);
  }
  note_wait(answered, now);
  return SaleMade{answered.price, now - answered.arrived};
}

void AdvertQueue::learn(Party buyer, JobId job, Duration took) {
  if (const auto place = find(buyer, job); place != entries_.end()) {
    Duration& typical = place->second.typical_run;
    typical = typical == kForever || took == kForever ? took : (3 * typical + took) / 4;
  }
}

void AdvertQueue::call(Context& context) {
  const Time now = context.now();
  update_bids(now);
  // Underbids may have used up the depth of a round, so another follows without them.
  for (bool again = true; again;) {
    AdvertWalk walk(entries_,
                    [this, now](const QueuedAdvert& queued) { return score_of(queued, now); });
    const QueuedAdvert* blocked = call_in_order(walk, context);
    if (blocked != nullptr && room() > 0) {
      claimant_ = blocked;
      if (capacity_.schedule->lets_pass()) {
        call_around(entry_of(*blocked, now), walk, context);
      }
    }
    again = !underbids_.empty() && room() > 0;
    defer_underbids(context);
  }
}

void AdvertQueue::expire_calls(Time now) {
  std::vector<Party> silent;
  for (const QueuedAdvert* queued : calling_) {
    if (now - queued->called_at > kCallPatience + call_window_ + 4 * capacity_.listing->latency) {
      silent.push_back(queued->job.buyer);
      note_wait(*queued, now);
    }
  }
  for (auto place = entries_.begin(); !silent.empty() && place != entries_.end();) {
    const bool gone = std::ranges::count(silent, place->second.job.buyer) > 0;
    place = gone ? erase(place) : std::next(place);
  }
}

QueuedAdverts::iterator AdvertQueue::find(Party buyer, JobId job) {
  const auto* place = entries_.empty() ? nullptr : places_.find(job_key(buyer, job));
  return place != nullptr ? *place : entries_.end();
}

QueuedAdverts::iterator AdvertQueue::erase(QueuedAdverts::iterator queued) {
  set_called(queued->second, 0);
  set_count(queued->second, 0);
  claimant_ = claimant_ == &queued->second ? nullptr : claimant_;
  auction_.forget(queued->second);
  places_.take(queued->second.job);
  setbacks_.entries.release(queued->second.job.buyer);
  return entries_.erase(queued);
}

AdvertRank::Class AdvertQueue::class_of(QueuedAdvert& queued, Time now) {
  const Demand& demand = queued.demand;
  if (is_set_back(queued.job.buyer, now)) {
    return {};
  }
  return {.foreign = !capacity_.listing->free_to(queued.job.buyer),
          .negated_premium =
              demand.bid > Price{} ? -auction_.weigh(queued, entry_of(queued, now), now) : 0,
          .deadline = now >= demand.urgent_from() ? demand.deadline : kNever};
}

void AdvertQueue::reclassify(QueuedAdverts::iterator place, Time now) {
  AdvertRank rank = place->first;
  rank.service_class = class_of(place->second, now);
  rerank(place, rank);
}

/// Brings the ranks up to date with the time, and with the posted price.
void AdvertQueue::update_bids(Time now) {
  while (const std::optional<ContractId> job = auction_.take_stale(now)) {
    const auto place = *places_.find(*job);
    if (is_too_late(place->second, entry_of(place->second, now), now)) {
      capacity_.tariff.pricing().note_refusal();
      erase(place);
    } else {
      reclassify(place, now);
    }
  }
  while (!entries_.empty() && entries_.rbegin()->first.service_class.underbid) {
    const auto highest = entries_.lower_bound({{.underbid = true, .negated_premium = INT64_MIN}});
    if (auction_.is_underbid(highest->second)) {
      break;
    }
    reclassify(highest, now);
  }
}

bool AdvertQueue::is_too_late(const QueuedAdvert& queued, const Entry& task, Time now) {
  return queued.called == 0 && task.due != kNever && now + task.span > task.due;
}

/// Returns whether the advert cannot pay the posted price, and then notes it for
/// `defer_underbids`. It cannot be moved while the adverts are being walked.
bool AdvertQueue::notes_underbid(const QueuedAdvert& queued) {
  const bool underbid = auction_.is_underbid(queued);
  if (underbid) {
    underbids_.push_back(queued.job);
  }
  return underbid;
}

/// Moves the noted adverts to the end, highest bid first, and tells their buyers the price.
void AdvertQueue::defer_underbids(Context& context) {
  for (const ContractId& job : std::exchange(underbids_, {})) {
    const auto place = *places_.find(job);
    QueuedAdvert& queued = place->second;
    auction_.forget(queued);
    claimant_ = claimant_ == &queued ? nullptr : claimant_;
    if (!std::exchange(queued.told_of_price, true)) {
      capacity_.tariff.pricing().note_decline(queued.demand.bid > Price{});
      context.send(broker_of(job.buyer),
                   Defer{.job = job.attempt.task.job, .ask = capacity_.tariff.price()});
    }
    AdvertRank rank = place->first;
    rank.service_class = {.underbid = true, .negated_premium = -queued.most_payable().millionths};
    rerank(place, rank);
  }
}

double AdvertQueue::score_of(const QueuedAdvert& queued, Time now) const {
  if (is_set_back(queued.job.buyer, now)) {
    return HUGE_VAL;
  }
  return &queued == claimant_ ? -HUGE_VAL : fair_share_.score(queued.owner, now);
}

/// Moves an advert to a new rank. Pointers to it stay valid.
void AdvertQueue::rerank(QueuedAdverts::iterator place, const AdvertRank& rank) {
  auto node = entries_.extract(place);
  node.key() = rank;
  const ContractId job = node.mapped().job;
  places_[job] = entries_.insert(std::move(node)).position;
}

void AdvertQueue::note_wait(const QueuedAdvert& queued, Time now) {
  const std::int64_t held = std::int64_t{queued.called} * queued.demand.cores;
  const std::int64_t free = capacity_.schedule->cores() - capacity_.schedule->demand();
  note_idling(queued.job.buyer, std::min(held, free), now - queued.called_at, now);
}

void AdvertQueue::note_idling(Party buyer, std::int64_t cores, Duration time, Time now) {
  if (cores <= 0 ||
      !setbacks_.note_idling(buyer, time / capacity_.schedule->cores() * cores, now)) {
    return;
  }
  std::vector<QueuedAdverts::iterator> own;
  for (auto place = entries_.begin(); place != entries_.end(); ++place) {
    if (place->second.job.buyer == buyer) {
      own.push_back(place);
    }
  }
  for (const auto place : own) {
    AdvertRank rank = place->first;
    rank.service_class = {};
    rerank(place, rank);
  }
}

void AdvertQueue::set_count(QueuedAdvert& queued, std::uint32_t count) {
  waiting_cores_ +=
      (std::int64_t{count} - std::exchange(queued.count, count)) * queued.demand.cores;
}

void AdvertQueue::set_called(QueuedAdvert& queued, std::uint32_t called) {
  if (queued.called == 0 && called > 0) {
    calling_.push_back(&queued);
  } else if (queued.called > 0 && called == 0) {
    std::erase(calling_, &queued);
  }
  const std::int64_t change =
      (std::int64_t{called} - std::exchange(queued.called, called)) * queued.demand.cores;
  if (change != 0) {
    held_cores_ += change;
    fair_share_.commit(queued.owner, change);
  }
}

void AdvertQueue::call_for(QueuedAdvert& queued, std::int64_t count, Context& context) {
  // One price covers all the calls that are out, since an offer does not say which it answers.
  if (queued.called == 0) {
    queued.price = auction_.price_of(queued, entries_, room(), context.now());
    queued.displaced = {};
    queued.called_at = context.now();
  }
  const auto tasks = static_cast<std::uint32_t>(count);
  set_called(queued, queued.called + tasks);
  claimant_ = claimant_ == &queued ? nullptr : claimant_;
  context.send(broker_of(queued.job.buyer),
               Call{queued.job.attempt.task.job, tasks, queued.price, capacity_.power()});
}

/// Returns the first advert that must wait for cores, and drops those that have waited too long.
QueuedAdvert* AdvertQueue::call_in_order(AdvertWalk& walk, Context& context) {
  const Time now = context.now();
  for (int depth = 0; depth < kCallingDepth; ++depth) {
    const auto place = walk.next();
    if (place == entries_.end() || place->first.service_class.underbid) {
      break;
    }
    QueuedAdvert& queued = place->second;
    if (queued.uncalled() == 0 || notes_underbid(queued)) {
      continue;
    }
    const Entry task = entry_of(queued, now);
    if (is_too_late(queued, task, now)) {
      capacity_.tariff.pricing().note_refusal();
      erase(place);
      --depth;
      continue;
    }
    const std::int64_t free = room_for(task, now) / task.cores;
    const std::int64_t ahead = room_ahead(queued) / task.cores;
    if (std::max(free, ahead) > 0 && admits(task, now)) {
      // Owners that wait together get the free cores a part at a time, in turn.
      const std::int64_t part =
          walk.rivals() == 0 ? free : std::max<std::int64_t>(free / (2 * (walk.rivals() + 1)), 1);
      fair_share_.serve(queued.owner, capacity_.schedule->cores(), now);
      call_for(queued, std::min<std::int64_t>(std::max(part, ahead), queued.uncalled()), context);
      walk.revisit();
      continue;
    }
    if (must_share(queued, now)) {
      call_for(queued, 1, context);
    }
    // An advert that has room but is not admitted does not block those behind it.
    if (queued.uncalled() > 0 && (std::max(free, ahead) == 0 || queued.called > 0) &&
        hold_back(queued, task, context)) {
      return &queued;
    }
  }
  return nullptr;
}

/// Deals with an advert that has no room: evicts for it, or tells its buyer what would help.
/// Returns whether the adverts behind it must wait for it.
bool AdvertQueue::hold_back(QueuedAdvert& queued, const Entry& task, Context& context) {
  const Time now = context.now();
  const bool booked = task.cores <= room();
  if (booked) {
    await_reservation(task, context);
  }
  if (const std::uint32_t tasks = std::min(std::exchange(queued.evictions, 0), queued.uncalled())) {
    const Price displaced = preemption_.make_room(queued.job.buyer, queued.bid(),
                                                  std::int64_t{tasks} * task.cores - room());
    queued.displaced = std::max(queued.displaced, displaced);
  }
  if (!queued.deferred) {
    Defer defer{queued.job.attempt.task.job};
    if (task.cores > 1 && room() > 0) {
      defer.start = capacity_.schedule->vacancy(task, now).time;
    }
    if (booked) {
      defer.gap = gap_before_booking(queued, now);
    } else if (const std::int64_t cores =
                   preemption_.evictable_cores(queued.job.buyer, queued.bid())) {
      defer.evictable =
          static_cast<std::uint32_t>(std::max<std::int64_t>(cores + room(), 0) / task.cores);
    }
    queued.deferred = defer.start != kNever || defer.gap != kForever || defer.evictable > 0;
    if (queued.deferred) {
      context.send(broker_of(queued.job.buyer), defer);
    }
  }
  return !queued.yields || room() <= 0;
}

/// Sets a timer for a task that only a reservation blocks, since no message will say when that
/// ends.
void AdvertQueue::await_reservation(const Entry& task, Context& context) {
  const Time free = capacity_.schedule->vacancy(task, context.now()).time;
  // One timer is enough, since each round of calls sets the next.
  if (free > context.now() && free < kNever &&
      (free < last_alarm_ || last_alarm_ <= context.now())) {
    last_alarm_ = free;
    context.wake(free, {Alarm::kVacancy});
  }
}

/// EASY backfilling: a task passes the first if it ends before that can start, or leaves it room.
void AdvertQueue::call_around(const Entry& first, AdvertWalk& walk, Context& context) {
  const Time now = context.now();
  std::optional<Vacancy> claim;
  for (int depth = 0; depth < kPassingDepth; ++depth) {
    const auto place = walk.next();
    if (place == entries_.end() || place->first.service_class.underbid) {
      return;
    }
    QueuedAdvert& queued = place->second;
    if (queued.demand.cores > room() || queued.uncalled() == 0 || notes_underbid(queued)) {
      continue;
    }
    const Entry task = entry_of(queued, now);
    if (!queued.told_of_booking &&
        capacity_.schedule->idle_until(task.cores, now) < now + task.span) {
      queued.told_of_booking = true;
      context.send(broker_of(queued.job.buyer), Defer{.job = queued.job.attempt.task.job,
                                                      .gap = gap_before_booking(queued, now)});
    }
    if (!claim) {
      claim = capacity_.schedule->vacancy(first, now);
      claim->spare -= held_cores_;
    }
    const bool outlasts = now + round_trip() + task.span > claim->time;
    if (outlasts && task.cores > claim->spare) {
      continue;
    }
    const std::int64_t cores = std::min(room_for(task, now), outlasts ? claim->spare : room());
    const std::int64_t count = std::min<std::int64_t>(cores / task.cores, queued.uncalled());
    if (count > 0 && admits(task, now)) {
      claim->spare -= outlasts ? count * task.cores : 0;
      call_for(queued, count, context);
      if (room() <= 0) {
        return;
      }
    }
  }
}

/// The task as if it began now. Its `due` allows for the round trip of a call.
Entry AdvertQueue::entry_of(const QueuedAdvert& queued, Time now) const {
  Entry task = capacity_.entry(queued.job, queued.demand, now + round_trip());
  capacity_.fit_before_booking(task, queued.demand, now);
  if (task.due != kNever) {
    task.due -= round_trip();
  }
  return task;
}

/// The longest estimate with which the task could start now.
Duration AdvertQueue::gap_before_booking(const QueuedAdvert& queued, Time now) const {
  const Duration gap = capacity_.schedule->idle_until(queued.demand.cores, now) - now;
  const Duration saving = queued.demand.checkpoints ? stop_grace(true) : Duration{};
  return std::clamp(gap - saving, Duration{}, kForever - 1us);
}

/// The cores that neither work nor a call has. Negative while work shares or is called ahead.
std::int64_t AdvertQueue::room() const {
  return capacity_.schedule->cores() - capacity_.schedule->demand() - held_cores_;
}

/// The same as `room`, less the cores that are reserved while the task would run.
std::int64_t AdvertQueue::room_for(const Entry& task, Time now) const {
  if (task.cores > room()) {
    return 0;
  }
  const Vacancy vacancy = capacity_.schedule->vacancy(task, now);
  return vacancy.time > now ? 0 : std::min(room(), task.cores + vacancy.spare - held_cores_);
}

/// The cores to call for so that none waits for a round trip between an array's short tasks.
std::int64_t AdvertQueue::room_ahead(const QueuedAdvert& queued) const {
  if (queued.demand.deadline != kNever || queued.typical_run >= lookahead_) {
    return 0;
  }
  const std::int64_t depth =
      std::min(lookahead_ / std::max(queued.typical_run, Duration{1}), kDeepestLookahead);
  const std::int64_t ahead = depth * capacity_.schedule->cores();
  // Waiting until half of the lookahead is free gives fewer and larger calls.
  return room() + ahead >= ahead / 2 ? room() + ahead : 0;
}

bool AdvertQueue::admits(const Entry& task, Time now) const {
  return capacity_.judge(task, now).refusal == Cause::kNone;
}

/// Whether cores of its own would come too late for the task, while sharing now keeps every
/// promise. It never holds under a scheduler that does not share.
bool AdvertQueue::must_share(const QueuedAdvert& queued, Time now) const {
  if (queued.called > 0 || queued.demand.deadline == kNever || auction_.is_underbid(queued)) {
    return false;
  }
  const Entry task = entry_of(queued, now);
  return task.promised && capacity_.schedule->vacancy(task, now).time + task.span > task.due &&
         admits(task, now);
}

}  // namespace gridmarket
