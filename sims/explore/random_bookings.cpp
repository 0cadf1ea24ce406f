#include "sims/explore/random_bookings.hpp"

#include <set>

namespace gridmarket::sims {
namespace {

/// Reservations are asked for in this many seconds, so that they compete and meet the faults.
constexpr int kBookingSeconds = 60;

class RandomBookings {
 public:
  RandomBookings(Dice& dice, const Scenario& scenario) : dice_(dice), scenario_(scenario) {}

  void write() {
    for (int place = 0; place < instruments_; ++place) {
      dice_.open("[[instrument]]");
      dice_.set_name("name", fmt::format("I{}", place));
      dice_.set_name("resource", dice_.pick(scenario_.resources).listing->name);
      dice_.set("units", dice_.between(1, 3));
      dice_.maybe(3, "price", {0, 2});
    }
    for (int left = dice_.between(1, 5); left > 0; --left) {
      write_reservation();
    }
  }

 private:
  void write_reservation() {
    dice_.open("[[reservation]]");
    const auto user =
        static_cast<std::uint32_t>(dice_.between(0, static_cast<int>(scenario_.users.size()) - 1));
    dice_.set_name("user", scenario_.users[user].name);
    const int submit = dice_.one_in(2) ? 0 : dice_.between(0, kBookingSeconds);
    dice_.set("submit", submit);
    maybe_later(3, "start", submit);
    dice_.set("length", dice_.pick({1, 10, 30, 90}));
    const bool instrument = instruments_ > 0 && dice_.one_in(2);
    if (instrument) {
      dice_.set("units", dice_.between(1, 4));
    }
    dice_.maybe(instrument ? 3 : 1, "cores", {1, 1, 2, 3, 5});
    dice_.maybe(8, "on", {R"(["R0"])"});
    dice_.maybe(8, "bid", {2, 10});
    maybe_later(1, "release", submit);
    if (dice_.one_in(2)) {
      write_tasks(user, Time{submit * 1s});
    }
    for (int left = dice_.pick({0, 0, 1, 3}); left > 0; --left) {
      dice_.open("[[reservation.change]]");
      const int asked = submit + dice_.between(0, dice_.pick({3, 30}));
      dice_.set("submit", asked);
      maybe_later(2, "start", asked + 1);
      dice_.maybe(2, "length", {5, 40, 120});
      dice_.maybe(4, instrument ? "units" : "cores", {1, 2, 3});
    }
  }

  void maybe_later(int quarters, std::string_view key, int earliest) {
    if (dice_.between(1, 4) <= quarters) {
      dice_.set(key, earliest + dice_.between(0, dice_.pick({5, kBookingSeconds})));
    }
  }

  void write_tasks(std::uint32_t user, Time submit) {
    std::vector<std::size_t> numbers;
    for (std::size_t place = 0; place < scenario_.tasks.size(); place += scenario_.array) {
      const TaskSpec& task = scenario_.tasks[place];
      if (task.user == user && task.submit >= submit && dice_.one_in(2) &&
          reserved_.insert(place).second) {
        numbers.push_back(place + 1);
      }
    }
    if (!numbers.empty()) {
      dice_.set("tasks", fmt::format("[{}]", fmt::join(numbers, ", ")));
    }
  }

  Dice& dice_;
  const Scenario& scenario_;
  int instruments_ = dice_.between(0, 2);
  std::set<std::size_t> reserved_;
};

}  // namespace

void write_random_bookings(Dice& dice, const Scenario& so_far) {
  RandomBookings(dice, so_far).write();
}

}  // namespace gridmarket::sims
