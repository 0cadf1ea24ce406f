#include "market/scheduling/sharing.hpp"

namespace gridmarket {

std::optional<Period> SharingSchedule::forecast(const Entry& task, Time now) {
  if (promises_ == 0 && task.due == kNever) {
    return Period{now, finish_at_present_load(task, now)};
  }
  const std::optional<Time> finish = test(&task, now);
  return finish ? std::optional(Period{now, *finish}) : std::nullopt;
}

std::vector<Vacancy> SharingSchedule::vacancies(Time now) {
  std::vector<Vacancy> vacancies;
  play(nullptr, now, [&](const Entry& task, Time finish) {
    vacancies.push_back({finish, task.cores});
    return true;
  });
  return vacancies;
}

Time SharingSchedule::opening(Time from, Duration length, int cores, Time now) {
  // Once the last task has ended there is no promise left to break, so the search ends.
  const std::vector<Vacancy> ends = promises_ == 0 ? std::vector<Vacancy>{} : vacancies(now);
  Time start = calendar_.earliest(from, length, cores);
  for (const Vacancy& end : ends) {
    if (end.time <= start) {
      continue;
    }
    calendar_.book({start, start + length}, cores);
    const bool kept = test(nullptr, now).has_value();
    calendar_.release({start, start + length}, cores);
    if (kept) {
      break;
    }
    start = calendar_.earliest(end.time, length, cores);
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
