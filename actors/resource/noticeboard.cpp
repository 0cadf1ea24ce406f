#include "actors/resource/noticeboard.hpp"

#include <algorithm>

namespace gridmarket {
namespace {

/// Further adverts are ignored, and come again with the buyer's next round.
constexpr std::size_t kMostNotices = 1'000'000;
/// How many notices a round of calling reads up to the first that must wait, and how many behind
/// it, so that an event's cost does not grow with the backlog.
constexpr int kCallingDepth = 1000;
constexpr int kPassingDepth = 250;
/// The most tasks that are called ahead for each that can run.
constexpr std::int64_t kDeepestLookahead = 256;
/// How long room is held, beyond the round trips.
constexpr Duration kCallPatience = 3s;

}  // namespace

void Noticeboard::pin(Party buyer, const Advert& advert, Context& context) {
  auto place = find(buyer, advert.job);
  if (place == notices_.end()) {
    const bool fits = turns_ ? turns_->notices.has_room_for(buyer) : notices_.size() < kMostNotices;
    if (!fits || advert.demand.cores > capacity_.listing->cores) {
      return;
    }
    if (turns_) {
      turns_->notices.take(buyer);
    }
    const Rank rank = rank_of(buyer, advert, context.now());
    const ContractId key = job_key(buyer, advert.job);
    place = places_[key] = notices_.emplace(rank, Notice{key, advert.demand}).first;
  }
  // As clocks drift, a call by the old deadline could bring an offer that is refused, without end.
  place->second.demand.deadline = advert.demand.deadline;
  set_count(place->second, std::max(advert.count, place->second.called));
  if (must_share(place->second, context.now())) {
    call_for(place->second, 1, context);
  }
}

void Noticeboard::remove(Party buyer, JobId job, Time now) {
  if (const auto place = find(buyer, job); place != notices_.end()) {
    const Notice withdrawn = place->second;
    erase(place);
    note_wait(withdrawn, now);
  }
}

void Noticeboard::clear() {
  while (!notices_.empty()) {
    erase(notices_.begin());
  }
}

std::optional<Price> Noticeboard::redeem(Party buyer, JobId job, Time now) {
  const auto place = find(buyer, job);
  if (place == notices_.end() || place->second.called == 0) {
    return std::nullopt;
  }
  Notice& notice = place->second;
  const Notice answered = notice;
  notice.called_at = now;
  set_called(notice, notice.called - 1);
  set_count(notice, notice.count - 1);
  if (notice.count == 0) {
    erase(place);
  } else {
    Rank rank = place->first;
    std::get<2>(rank) = turns_ ? std::max(now, turns_->set_back_until(buyer)) : now;
    rerank(place, rank);
  }
  note_wait(answered, now);
  return answered.price;
}

void Noticeboard::learn(Party buyer, JobId job, Duration took) {
  if (const auto place = find(buyer, job); place != notices_.end()) {
    Duration& typical = place->second.typical_run;
    typical = typical == kForever || took == kForever ? took : (3 * typical + took) / 4;
  }
}

void Noticeboard::call(Context& context) {
  const auto blocked = call_in_order(context);
  if (blocked == notices_.end() || room() <= 0) {
    return;
  }
  const Entry first = entry_of(blocked->second, context.now());
  if (first.cores <= room()) {
    await_reservation(first, context);
  }
  if (capacity_.schedule->lets_pass()) {
    call_around(first, std::next(blocked), context);
  }
}

void Noticeboard::expire_calls(Time now) {
  std::vector<Party> silent;
  for (const Notice* notice : calling_) {
    if (now - notice->called_at > kCallPatience + 4 * capacity_.listing->latency) {
      silent.push_back(notice->job.buyer);
      note_wait(*notice, now);
    }
  }
  for (auto place = notices_.begin(); !silent.empty() && place != notices_.end();) {
    const bool gone = std::ranges::count(silent, place->second.job.buyer) > 0;
    place = gone ? erase(place) : std::next(place);
  }
}

Noticeboard::Notices::iterator Noticeboard::find(Party buyer, JobId job) {
  const auto* place = notices_.empty() ? nullptr : places_.find(job_key(buyer, job));
  return place != nullptr ? *place : notices_.end();
}

Noticeboard::Notices::iterator Noticeboard::erase(Notices::iterator notice) {
  set_called(notice->second, 0);
  set_count(notice->second, 0);
  places_.take(notice->second.job);
  if (turns_) {
    turns_->notices.release(notice->second.job.buyer);
  }
  return notices_.erase(notice);
}

Noticeboard::Rank Noticeboard::rank_of(Party buyer, const Advert& advert, Time now) {
  if (is_set_back(buyer, now)) {
    return {0, kNever, turns_->set_back_until(buyer), ++pinned_};
  }
  return {-advert.demand.bid.millionths, advert.demand.deadline, advert.submitted, ++pinned_};
}

/// The notice keeps its address.
void Noticeboard::rerank(Notices::iterator place, const Rank& rank) {
  auto node = notices_.extract(place);
  node.key() = rank;
  const ContractId job = node.mapped().job;
  places_[job] = notices_.insert(std::move(node)).position;
}

void Noticeboard::note_wait(const Notice& notice, Time now) {
  if (turns_) {
    const std::int64_t held = std::int64_t{notice.called} * notice.demand.cores;
    const std::int64_t free = capacity_.schedule->cores() - capacity_.schedule->demand();
    note_idling(notice.job.buyer, std::min(held, free), now - notice.called_at, now);
  }
}

void Noticeboard::note_idling(Party buyer, std::int64_t cores, Duration time, Time now) {
  if (!turns_ || cores <= 0 ||
      !turns_->note_idling(buyer, time / capacity_.schedule->cores() * cores, now)) {
    return;
  }
  std::vector<Notices::iterator> own;
  for (auto place = notices_.begin(); place != notices_.end(); ++place) {
    if (place->second.job.buyer == buyer) {
      own.push_back(place);
    }
  }
  for (const auto place : own) {
    rerank(place, rank_of(buyer, {}, now));
  }
}

void Noticeboard::set_count(Notice& notice, std::uint32_t count) {
  waiting_cores_ +=
      (std::int64_t{count} - std::exchange(notice.count, count)) * notice.demand.cores;
}

void Noticeboard::set_called(Notice& notice, std::uint32_t called) {
  if (notice.called == 0 && called > 0) {
    calling_.push_back(&notice);
  } else if (notice.called > 0 && called == 0) {
    std::erase(calling_, &notice);
  }
  held_cores_ +=
      (std::int64_t{called} - std::exchange(notice.called, called)) * notice.demand.cores;
}

void Noticeboard::call_for(Notice& notice, std::int64_t count, Context& context) {
  // One price covers all the calls that are out, since an offer does not say which it answers.
  if (notice.called == 0) {
    notice.price = capacity_.price_for(notice.job.buyer);
    notice.called_at = context.now();
  }
  const auto tasks = static_cast<std::uint32_t>(count);
  set_called(notice, notice.called + tasks);
  context.send(broker_of(notice.job.buyer),
               Call{notice.job.attempt.task.job, tasks, notice.price, capacity_.power()});
}

/// Returns the first notice that must wait for cores, and drops those that have waited too long.
Noticeboard::Notices::iterator Noticeboard::call_in_order(Context& context) {
  const Time now = context.now();
  auto place = notices_.begin();
  for (int depth = 0; place != notices_.end() && depth < kCallingDepth;) {
    Notice& notice = place->second;
    if (notice.uncalled() > 0) {
      const Entry task = entry_of(notice, now);
      if (notice.called == 0 && task.due != kNever && now + task.span > task.due) {
        place = erase(place);
        continue;
      }
      const std::int64_t fitting = std::max(room_for(task, now), room_ahead(notice)) / task.cores;
      if (fitting > 0 && admits(task, now)) {
        call_for(notice, std::min<std::int64_t>(fitting, notice.uncalled()), context);
      } else if (must_share(notice, now)) {
        call_for(notice, 1, context);
      }
      // One that has room and is not admitted holds nobody up.
      if (notice.uncalled() > 0 && (fitting == 0 || notice.called > 0)) {
        return place;
      }
    }
    ++place;
    ++depth;
  }
  return notices_.end();
}

/// Only a reservation is in the task's way, and no message will say when that has ended.
void Noticeboard::await_reservation(const Entry& task, Context& context) {
  const Time free = capacity_.schedule->vacancy(task, context.now()).time;
  if (free > context.now() && free < kNever && std::exchange(last_alarm_, free) != free) {
    context.wake(free, {Alarm::kVacancy});
  }
}

/// EASY backfilling: a task passes the first if it ends before that can start, or leaves it room.
void Noticeboard::call_around(const Entry& first, Notices::iterator place, Context& context) {
  const Time now = context.now();
  std::optional<Vacancy> claim;
  for (int depth = 0; place != notices_.end() && depth < kPassingDepth; ++place, ++depth) {
    Notice& notice = place->second;
    if (notice.demand.cores > room() || notice.uncalled() == 0) {
      continue;
    }
    if (!claim) {
      claim = capacity_.schedule->vacancy(first, now);
      claim->spare -= held_cores_;
    }
    const Entry task = entry_of(notice, now);
    const bool outlasts = now + round_trip() + task.span > claim->time;
    if (outlasts && task.cores > claim->spare) {
      continue;
    }
    const std::int64_t cores = std::min(room_for(task, now), outlasts ? claim->spare : room());
    const std::int64_t count = std::min<std::int64_t>(cores / task.cores, notice.uncalled());
    if (count > 0 && admits(task, now)) {
      claim->spare -= outlasts ? count * task.cores : 0;
      call_for(notice, count, context);
      if (room() <= 0) {
        return;
      }
    }
  }
}

/// The task as if it began now. Its `due` allows for the round trip of a call.
Entry Noticeboard::entry_of(const Notice& notice, Time now) const {
  Entry task = capacity_.entry(notice.job, notice.demand, now + round_trip());
  if (task.due != kNever) {
    task.due -= round_trip();
  }
  return task;
}

/// The cores that neither work nor a call has. Negative while work shares or is called ahead.
std::int64_t Noticeboard::room() const {
  return capacity_.schedule->cores() - capacity_.schedule->demand() - held_cores_;
}

/// The same, less what is reserved.
std::int64_t Noticeboard::room_for(const Entry& task, Time now) const {
  if (task.cores > room()) {
    return 0;
  }
  const Vacancy vacancy = capacity_.schedule->vacancy(task, now);
  return vacancy.time > now ? 0 : std::min(room(), task.cores + vacancy.spare - held_cores_);
}

/// The cores to call for so that none waits for a round trip between an array's short tasks.
std::int64_t Noticeboard::room_ahead(const Notice& notice) const {
  if (notice.demand.deadline != kNever || notice.typical_run >= lookahead_) {
    return 0;
  }
  const std::int64_t depth =
      std::min(lookahead_ / std::max(notice.typical_run, Duration{1}), kDeepestLookahead);
  const std::int64_t ahead = depth * capacity_.schedule->cores();
  // Topping up by halves makes few, large calls.
  return room() + ahead >= ahead / 2 ? room() + ahead : 0;
}

bool Noticeboard::admits(const Entry& task, Time now) const {
  return capacity_.judge(task, now).refusal == Cause::kNone;
}

/// Whether cores of its own would come too late for the task, while sharing now keeps every
/// promise. It never holds under a scheduler that does not share.
bool Noticeboard::must_share(const Notice& notice, Time now) const {
  if (notice.called > 0 || notice.demand.deadline == kNever) {
    return false;
  }
  const Entry task = entry_of(notice, now);
  return task.promised && capacity_.schedule->vacancy(task, now).time + task.span > task.due &&
         admits(task, now);
}

}  // namespace gridmarket
