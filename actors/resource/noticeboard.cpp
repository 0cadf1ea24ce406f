#include "actors/resource/noticeboard.hpp"

#include <algorithm>

namespace gridmarket {
namespace {

/// Further adverts are ignored, and come again with the buyer's next round.
constexpr std::size_t kMostNotices = 1'000'000;
/// How many notices one round of calling passes over before it stops.
constexpr int kCallingDepth = 1000;
/// The most tasks that are called ahead for each that can run.
constexpr std::int64_t kDeepestLookahead = 256;
/// How long room is held, beyond the round trips.
constexpr Duration kCallPatience = 3s;

ContractId job_key(Party buyer, JobId job) {
  return {buyer, {{job}}};
}

}  // namespace

void Noticeboard::pin(Party buyer, const Advert& advert) {
  auto place = find(buyer, advert.job);
  if (place == notices_.end()) {
    if (notices_.size() >= kMostNotices || advert.demand.cores > capacity_.listing->cores) {
      return;
    }
    const Rank rank{-advert.demand.bid.millionths, advert.demand.deadline, advert.submitted,
                    ++pinned_};
    const ContractId key = job_key(buyer, advert.job);
    place = places_[key] = notices_.emplace(rank, Notice{key, advert.demand}).first;
  }
  set_count(place->second, std::max(advert.count, place->second.called));
}

void Noticeboard::remove(Party buyer, JobId job) {
  if (const auto place = find(buyer, job); place != notices_.end()) {
    erase(place);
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
  const Price price = notice.price;
  notice.called_at = now;
  set_called(notice, notice.called - 1);
  set_count(notice, notice.count - 1);
  if (notice.count == 0) {
    erase(place);
  } else {
    auto node = notices_.extract(place);
    std::get<2>(node.key()) = now;
    places_[notice.job] = notices_.insert(std::move(node)).position;
  }
  return price;
}

void Noticeboard::learn(Party buyer, JobId job, Duration took) {
  if (const auto place = find(buyer, job); place != notices_.end()) {
    Duration& typical = place->second.typical_run;
    typical = typical == kForever || took == kForever ? took : (3 * typical + took) / 4;
  }
}

void Noticeboard::call(Context& context) {
  const Time now = context.now();
  const Time start = now + 2 * capacity_.listing->latency;
  std::optional<Claim> claim;
  auto place = notices_.begin();
  for (int passed = 0; place != notices_.end() && passed < kCallingDepth;) {
    if (room() <= 0 && (claim || lookahead_ == Duration{})) {
      return;
    }
    Notice& notice = place->second;
    const Entry task = capacity_.entry(notice.job, notice.demand, start);
    if (notice.called == 0 && task.due != kNever && start + task.span > task.due) {
      place = erase(place);
      continue;
    }
    ++place;
    const auto count = static_cast<std::uint32_t>(wanted(notice, task, claim, now));
    if (count == 0) {
      ++passed;
      if (!claim && notice.count > notice.called && task.cores > room()) {
        claim = room() > 0 ? claim_for(task.cores, now) : Claim{now};
      }
      continue;
    }
    if (claim && start + task.span > claim->start) {
      claim->spare -= std::int64_t{count} * task.cores;
    }
    // One price covers all the calls that are out, since an offer does not say which it answers.
    notice.price = notice.called > 0 ? notice.price : capacity_.price_for(notice.job.buyer);
    notice.called_at = notice.called > 0 ? notice.called_at : now;
    set_called(notice, notice.called + count);
    context.send(broker_of(notice.job.buyer),
                 Call{notice.job.attempt.task.job, count, notice.price, capacity_.power()});
  }
}

void Noticeboard::expire_calls(Time now) {
  std::vector<Party> silent;
  for (const Notice* notice : calling_) {
    if (now - notice->called_at > kCallPatience + 4 * capacity_.listing->latency) {
      silent.push_back(notice->job.buyer);
    }
  }
  for (auto place = notices_.begin(); !silent.empty() && place != notices_.end();) {
    const bool gone = std::ranges::count(silent, place->second.job.buyer) > 0;
    place = gone ? erase(place) : std::next(place);
  }
}

Noticeboard::Notices::iterator Noticeboard::find(Party buyer, JobId job) {
  const auto* place = notices_.empty() ? nullptr : find_in(places_, job_key(buyer, job));
  return place != nullptr ? *place : notices_.end();
}

Noticeboard::Notices::iterator Noticeboard::erase(Notices::iterator notice) {
  set_called(notice->second, 0);
  set_count(notice->second, 0);
  places_.erase(notice->second.job);
  return notices_.erase(notice);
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

/// Negative while work is called ahead.
std::int64_t Noticeboard::room() const {
  return capacity_.schedule->cores() - capacity_.schedule->demand() - held_cores_;
}

/// How many of the notice's tasks to call for now.
std::int64_t Noticeboard::wanted(const Notice& notice, const Entry& task,
                                 const std::optional<Claim>& claim, Time now) const {
  std::int64_t cores = room();
  if (claim && now + 2 * capacity_.listing->latency + task.span > claim->start) {
    cores = std::min(cores, claim->spare);
  } else if (!claim && task.due == kNever && notice.typical_run < lookahead_) {
    const std::int64_t depth =
        std::min(lookahead_ / std::max(notice.typical_run, Duration{1}), kDeepestLookahead);
    const std::int64_t ahead = depth * capacity_.schedule->cores();
    // Topping up by halves makes few, large calls.
    cores = cores + ahead >= ahead / 2 ? cores + ahead : 0;
  }
  const std::int64_t count =
      std::min<std::int64_t>(cores / task.cores, notice.count - notice.called);
  if (count <= 0) {
    return 0;
  }
  return capacity_.judge(task, now).refusal == Cause::kNone ? count : 0;
}

Noticeboard::Claim Noticeboard::claim_for(int cores, Time now) const {
  std::vector<Vacancy> vacancies = capacity_.schedule->vacancies(now);
  const Time start = now + 2 * capacity_.listing->latency;
  for (const Notice* notice : calling_) {
    const Entry task = capacity_.entry(notice->job, notice->demand, start);
    vacancies.push_back({start + task.span, task.cores * static_cast<int>(notice->called)});
  }
  std::ranges::sort(vacancies, {}, &Vacancy::time);
  Claim claim{now, room() - cores};
  for (const Vacancy& vacancy : vacancies) {
    if (claim.spare >= 0 && vacancy.time > claim.start) {
      break;
    }
    claim = {vacancy.time, claim.spare + vacancy.cores};
  }
  return claim;
}

}  // namespace gridmarket
