#include "market/scheduling/calendar.hpp"

#include <algorithm>

namespace gridmarket {

namespace {

constexpr int kGapsBeforeIndex = 16;
constexpr int kGapsPerStretch = 2;
constexpr std::size_t kMostGapIndexes = 1024;

}  // namespace

void Calendar::book(Period period, int cores) {
  if (period.start < period.end && cores != 0) {
    booked_.add(period.start, cores);
    booked_.add(period.end, -cores);
    for (auto gaps = gaps_.begin(); cores < 0 && gaps != gaps_.end();) {
      gaps->second.forget_from(period.start);
      gaps = gaps->second.size() == 0 ? gaps_.erase(gaps) : std::next(gaps);
    }
  }
}

bool Calendar::fits(Period period, int cores) const {
  if (booked_.most() + cores <= cores_) {
    return true;
  }
  return free_at(period.start) >= cores &&
         booked_.next_above(period.start, cores_ - cores) >= std::min(period.end, kNever);
}

Time Calendar::earliest(Time from, Duration length, int cores) const {
  const int limit = cores_ - cores;
  const bool indexed = !gaps_.empty() && gaps_.contains(limit);
  if (const Scan near = scan({from, kNever}, length, limit, indexed ? 1 : kGapsBeforeIndex);
      near.found) {
    return near.time;
  }
  return earliest_by_index(from, length, limit);
}

Calendar::Scan Calendar::scan(Period starts, Duration length, int limit, int most_gaps) const {
  const Time from = starts.start;
  Scan scan{.time = from};
  for (int gaps = 0; gaps < most_gaps && scan.time < starts.end; ++gaps) {
    const bool free = gaps == 0 && cores_ - free_at(from) <= limit;
    const Time start = free ? from : booked_.next_within(scan.time, limit);
    if (start == kNever) {
      return {starts.end == kNever, kNever, scan.longest};
    }
    if (start >= starts.end) {
      break;
    }
    scan.time = booked_.next_above(start, limit);
    if (scan.time >= std::min(start + length, kNever)) {
      return {true, start};
    }
    scan.longest = std::max(scan.longest, scan.time - start);
  }
  scan.found = from >= kNever;
  return scan;
}

Time Calendar::earliest_by_index(Time from, Duration length, int limit) const {
  if (gaps_.size() >= kMostGapIndexes) {
    gaps_.clear();
  }
  GapIndex& gaps = gaps_.try_emplace(limit, from).first->second;
  if (from < gaps.origin() || from > gaps.frontier()) {
    gaps = GapIndex(from);
  }
  for (std::size_t place = gaps.next_with(gaps.place_of(from), length); place < gaps.size();
       place = gaps.next_with(place + 1, length)) {
    const Period stretch = gaps.stretch(place);
    const Scan within =
        scan({std::max(stretch.start, from), stretch.end}, length, limit, INT32_MAX);
    if (within.found) {
      return within.time;
    }
    if (stretch.start >= from) {
      gaps.set(place, within.longest);
    }
  }
  while (true) {
    const Scan beyond = scan({gaps.frontier(), kNever}, length, limit, kGapsPerStretch);
    if (beyond.found) {
      return beyond.time;
    }
    gaps.append(beyond.time, beyond.longest);
  }
}

}  // namespace gridmarket
