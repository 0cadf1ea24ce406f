#include "market/scheduling/sharing.hpp"

namespace gridmarket {

std::optional<Period> SharingSchedule::forecast(const Entry& task, Time now) {
  if (promises_ == 0 && task.due == kNever) {
    return Period{now, finish_at_present_load(task, now)};
  }
  const std::optional<Time> finish = test(&task, now);
  return finish ? std::optional(Period{now, *finish}) : std::nullopt;
}

Vacancy SharingSchedule::vacancy(const Entry& task, Time now) {
  std::int64_t wanted = demand_ + task.cores;
  const auto fit_from = [&](Time from) {
    return wanted > cores() ? kNever
                            : calendar_.earliest(from, task.span, static_cast<int>(wanted));
  };
  Time start = fit_from(now);
  if (start > now) {
    play(nullptr, now, [&](const Entry& ending, Time finish) {
      if (finish > start) {
        return false;
      }
      wanted -= ending.cores;
      start = std::min(start, fit_from(finish));
      return true;
    });
  }
  return {start, calendar_.free_at(start) - wanted};
}

Time SharingSchedule::opening(Time from, Duration length, int cores, Time now) {
  // Once the last task has ended there is no promise left to break, so the search ends.
  std::vector<Time> ends;
  if (promises_ > 0) {
    play(nullptr, now, [&](const Entry& /*task*/, Time finish) {
      ends.push_back(finish);
      return true;
    });
  }
  Time start = calendar_.earliest(from, length, cores);
  for (const Time end : ends) {
    if (end <= start) {
      continue;
    }
    calendar_.book({start, start + length}, cores);
    const bool kept = test(nullptr, now).has_value();
    calendar_.release({start, start + length}, cores);
    if (kept) {
      break;
    }
    start = calendar_.earliest(end, length, cores);
  }
  return start;
}

void SharingSchedule::count(const Entry& task, int sign) {
  demand_ += std::int64_t{sign} * task.cores;
  promises_ += task.promised ? sign : 0;
}

std::optional<Time> SharingSchedule::test(const Entry* newcomer, Time now) {
  struct {
    std::optional<Time> finish;
    std::int64_t unchecked;
  } state{now, promises_ + (newcomer != nullptr ? 1 : 0)};
  play(newcomer, now, [&state, newcomer](const Entry& task, Time finish) {
    if (&task == newcomer) {
      state.finish = finish;
      return --state.unchecked > 0 && finish <= task.due;
    }
    if (task.promised && finish > task.due) {
      state.finish.reset();
      return false;
    }
    return !task.promised || --state.unchecked > 0;
  });
  return state.finish;
}

}  // namespace gridmarket
