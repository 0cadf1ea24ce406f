#include "market/scheduling/calendar.hpp"

#include <algorithm>

#include "market/ids.hpp"

namespace gridmarket {

namespace {

constexpr int kGapsBeforeIndex = 16;
constexpr int kGapsPerStretch = 2;
constexpr std::size_t kMostGapIndexes = 1024;

}  // namespace

void Calendar::book(Period period, int cores) {
  if (period.start < period.end && cores != 0) {
    root_ = add(root_, period.start, cores);
    root_ = add(root_, period.end, -cores);
    for (auto gaps = gaps_.begin(); cores < 0 && gaps != gaps_.end();) {
      gaps->second.forget_from(period.start);
      gaps = gaps->second.size() == 0 ? gaps_.erase(gaps) : std::next(gaps);
    }
  }
}

int Calendar::free_at(Time time) const {
  int booked = 0;
  for (Index at = root_; at != kNil;) {
    const Step& step = steps_[at];
    if (step.time <= time) {
      booked += steps_[step.left].sum + step.change;
      at = step.right;
    } else {
      at = step.left;
    }
  }
  return cores_ - booked;
}

bool Calendar::fits(Period period, int cores) const {
  if (steps_[root_].most + cores <= cores_) {
    return true;
  }
  return free_at(period.start) >= cores &&
         first_step<true>(root_, period.start, 0, cores_ - cores) >= std::min(period.end, kNever);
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
    const Time start = free ? from : first_step<false>(root_, scan.time, 0, limit);
    if (start == kNever) {
      return {starts.end == kNever, kNever, scan.longest};
    }
    if (start >= starts.end) {
      break;
    }
    scan.time = first_step<true>(root_, start, 0, limit);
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

Time Calendar::next_change(Time time) const {
  Time next = kNever;
  for (Index at = root_; at != kNil;) {
    const Step& step = steps_[at];
    if (step.time > time) {
      next = std::min(step.time, kNever);
      at = step.left;
    } else {
      at = step.right;
    }
  }
  return next;
}

template <bool Over>
Time Calendar::first_step(Index at, Time time, int before, int limit) const {
  const Step& step = steps_[at];
  const int extreme = before + (Over ? step.most : step.least);
  if (at == kNil || (extreme > limit) != Over) {
    return kNever;
  }
  const int after = before + steps_[step.left].sum + step.change;
  if (step.time > time) {
    if (const Time found = first_step<Over>(step.left, time, before, limit); found != kNever) {
      return found;
    }
    if ((after > limit) == Over) {
      return std::min(step.time, kNever);
    }
  }
  return first_step<Over>(step.right, time, after, limit);
}

Calendar::Index Calendar::add(Index at, Time time, int change) {
  if (at == kNil) {
    return make_step(time, change);
  }
  if (time == steps_[at].time) {
    Step& step = steps_[at];
    step.change += change;
    if (step.change != 0) {
      return refresh(at);
    }
    const Index rest = merge(step.left, step.right);
    step.left = spare_;
    spare_ = at;
    return rest;
  }
  const auto side = time < steps_[at].time ? &Step::left : &Step::right;
  const Index child = add(steps_[at].*side, time, change);
  steps_[at].*side = child;
  return steps_[child].priority > steps_[at].priority ? lift(at, child) : refresh(at);
}

Calendar::Index Calendar::make_step(Time time, int change) {
  Index at = spare_;
  if (at == kNil) {
    at = static_cast<Index>(steps_.size());
    steps_.emplace_back();
  } else {
    spare_ = steps_[at].left;
  }
  const auto priority = static_cast<std::uint32_t>(IdHash::mix(IdHash::mix(++draws_)));
  steps_[at] = {time, change, change, change, change, kNil, kNil, priority};
  return at;
}

Calendar::Index Calendar::merge(Index earlier, Index later) {
  if (earlier == kNil || later == kNil) {
    return earlier == kNil ? later : earlier;
  }
  if (steps_[earlier].priority > steps_[later].priority) {
    steps_[earlier].right = merge(steps_[earlier].right, later);
    return refresh(earlier);
  }
  steps_[later].left = merge(earlier, steps_[later].left);
  return refresh(later);
}

Calendar::Index Calendar::lift(Index parent, Index child) {
  if (steps_[parent].left == child) {
    steps_[parent].left = steps_[child].right;
    steps_[child].right = parent;
  } else {
    steps_[parent].right = steps_[child].left;
    steps_[child].left = parent;
  }
  refresh(parent);
  return refresh(child);
}

Calendar::Index Calendar::refresh(Index at) {
  Step& step = steps_[at];
  const Step& left = steps_[step.left];
  const Step& right = steps_[step.right];
  const int here = left.sum + step.change;
  step.sum = here + right.sum;
  step.least = std::min({here, step.left == kNil ? here : left.least, here + right.least});
  step.most = std::max({here, step.left == kNil ? here : left.most, here + right.most});
  return at;
}

}  // namespace gridmarket
