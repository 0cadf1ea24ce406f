#include "market/scheduling/gap_index.hpp"

#include <algorithm>

namespace gridmarket {

std::size_t GapIndex::place_of(Time time) const {
  return std::upper_bound(bounds_.begin() + 1, bounds_.end(), time) - bounds_.begin() - 1;
}

std::size_t GapIndex::next_with(std::size_t place, Duration length) const {
  std::size_t level = 0;
  while (place < levels_[level].size()) {
    if (levels_[level][place] < length) {
      if (++place % kFan == 0 && level + 1 < levels_.size()) {
        place /= kFan;
        ++level;
      }
    } else if (level == 0) {
      return place;
    } else {
      place *= kFan;
      --level;
    }
  }
  return size();
}

void GapIndex::append(Time end, Duration longest) {
  bounds_.push_back(end);
  levels_.front().emplace_back();
  set(size() - 1, longest);
}

void GapIndex::set(std::size_t place, Duration longest) {
  levels_.front()[place] = longest;
  for (std::size_t level = 0; levels_[level].size() > 1; ++level) {
    levels_.resize(std::max(levels_.size(), level + 2));
    const std::vector<Duration>& below = levels_[level];
    place /= kFan;
    const auto first = below.begin() + static_cast<std::ptrdiff_t>(place * kFan);
    levels_[level + 1].resize((below.size() + kFan - 1) / kFan);
    levels_[level + 1][place] =
        *std::max_element(first, first + std::min<std::ptrdiff_t>(kFan, below.end() - first));
  }
}

void GapIndex::forget_from(Time time) {
  const std::size_t kept = place_of(time - 1us);
  if (kept == size()) {
    return;
  }
  bounds_.resize(kept + 1);
  std::size_t level = 0;
  for (std::size_t count = kept; count > 1; count = (count + kFan - 1) / kFan) {
    levels_[level++].resize(count);
  }
  levels_.resize(level + 1);
  levels_.back().resize(std::min<std::size_t>(kept, 1));
}

}  // namespace gridmarket
