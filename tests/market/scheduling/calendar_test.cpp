#include "market/scheduling/calendar.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "market/values/random.hpp"

namespace gridmarket {

TEST_CASE("the calendar agrees with a table of every second") {
  CHECK(rc::check([] {
    constexpr int kCores = 6;
    Calendar calendar(kCores);
    std::vector<int> booked(2000);
    std::vector<std::tuple<int, int, int>> bookings;
    const auto second = [](int count) { return Time{std::chrono::seconds(count)}; };
    const auto change = [&](int start, int length, int cores) {
      calendar.book({second(start), second(start + length)}, cores);
      std::for_each_n(booked.begin() + start, length, [&](int& used) { used += cores; });
    };
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high));
    };

    for (int step = 0; step < 60; ++step) {
      const int from = pick(0, 100);
      const int length = pick(1, 20);
      const int cores = pick(1, kCores + 1);
      int start = from;
      while (*std::max_element(&booked[start], &booked[start + length]) + cores > kCores) {
        ++start;
      }
      RC_ASSERT(calendar.earliest(second(from), std::chrono::seconds(length), cores) ==
                second(start));
      RC_ASSERT(calendar.fits({second(from), second(from + length)}, cores) == (start == from));
      RC_ASSERT(calendar.free_at(second(from)) == kCores - booked[from]);
      change(start, length, cores);
      bookings.emplace_back(start, length, -cores);
      if (pick(0, 3) == 0) {
        std::swap(bookings[pick(0, static_cast<int>(bookings.size()))], bookings.back());
        std::apply(change, bookings.back());
        bookings.pop_back();
      }
    }
  }));
}

TEST_CASE("a calendar with hundreds of gaps finds the same starts as a table does") {
  CHECK(rc::check([] {
    constexpr int kCores = 3;
    Calendar calendar(kCores);
    std::vector<int> booked(20'000);
    std::vector<std::tuple<int, int, int>> bookings;
    Random random = random_stream(*rc::gen::arbitrary<std::uint64_t>(), 0);
    const auto below = [&](std::size_t bound) {
      return static_cast<int>(random_below(random, bound));
    };
    const auto change = [&](int start, int length, int cores) {
      calendar.book({Time{start * 1s}, Time{(start + length) * 1s}}, cores);
      std::for_each_n(booked.begin() + start, length, [&](int& used) { used += cores; });
    };
    for (int step = 0; step < 600; ++step) {
      // Short bookings scattered first, then longer ones that must search among them.
      const int from = step < 300 ? below(1200) : below(4) * below(50);
      const int length = 1 + below(step < 300 ? 2 : 12);
      const int cores = 1 + below(kCores);
      int start = from;
      for (int second = from; second < start + length; ++second) {
        start = booked[second] + cores > kCores ? second + 1 : start;
      }
      RC_ASSERT(calendar.earliest(Time{from * 1s}, length * 1s, cores) == Time{start * 1s});
      change(start, length, cores);
      bookings.emplace_back(start, length, -cores);
      if (below(20) == 0) {
        std::swap(bookings[below(bookings.size())], bookings.back());
        std::apply(change, bookings.back());
        bookings.pop_back();
      }
    }
  }));
}

TEST_CASE("the calendar has no start for more cores than exist") {
  CHECK(Calendar(4).earliest(Time{}, 1s, 5) == kNever);
}

}  // namespace gridmarket
