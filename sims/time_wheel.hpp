// Things in order of time, at a cost for each that does not grow with their number.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "market/values/time.hpp"

namespace gridmarket::sims {

/// A radix heap. An item waits in the slot for the highest digit in which its `time` differs from
/// the last one taken, and moves to a lower digit's when that slot comes up. Items of equal time
/// always share a slot, and so leave in the order they came.
template <class Item>
class TimeWheel {
 public:
  explicit TimeWheel(Time start) : start_(start) {}

  bool empty() const { return levels_ == 0; }
  /// Valid until the next change.
  const Item& first() const {
    const Slot& slot = slots_[first_slot()];
    return slot.items[slot.first];
  }

  /// No earlier than the last that was taken.
  void add(const Item& item) {
    const std::uint64_t key = key_of(item);
    const auto level = static_cast<unsigned>(std::bit_width((key ^ last_) | 1) - 1) / kDigitBits;
    const unsigned digit = (key >> (level * kDigitBits)) % kDigits;
    levels_ |= 1U << level;
    digits_[level] |= std::uint64_t{1} << digit;
    Slot& slot = slots_[level * kDigits + digit];
    slot.first = item.time < slot.soonest ? slot.items.size() : slot.first;
    slot.soonest = std::min(slot.soonest, item.time);
    slot.items.push_back(item);
  }

  Item take() {
    const std::size_t place = first_slot();
    Slot& slot = slots_[place];
    const Item item = slot.items[slot.first];
    last_ = key_of(item);
    if (place >= kDigits) {
      mark_vacant(place);
      for (const Item& other : slot.items) {
        if (&other != &slot.items[slot.first]) {
          add(other);
        }
      }
      clear(slot);
    } else if (++slot.first == slot.items.size()) {
      mark_vacant(place);
      clear(slot);
    }
    return item;
  }

 private:
  static constexpr unsigned kDigitBits = 6;
  static constexpr unsigned kDigits = 1 << kDigitBits;
  static constexpr unsigned kLevels = 11;
  /// Slots fill in turn, so if each kept its peak they would hold many times the items.
  static constexpr std::size_t kMostKept = 32;

  struct Slot {
    std::vector<Item> items;
    Time soonest = Time::max();
    /// The next to leave. On the lowest level all have one time, and those before it have left.
    std::size_t first = 0;
  };

  std::uint64_t key_of(const Item& item) const { return (item.time - start_).count(); }

  std::size_t first_slot() const {
    const unsigned level = std::countr_zero(levels_);
    return level * kDigits + std::countr_zero(digits_[level]);
  }

  void mark_vacant(std::size_t place) {
    std::uint64_t& digits = digits_[place / kDigits];
    digits &= digits - 1;
    levels_ &= levels_ - (digits == 0 ? 1 : 0);
  }

  static void clear(Slot& slot) {
    slot.soonest = Time::max();
    slot.items.clear();
    if (slot.items.capacity() > kMostKept) {
      slot.items = std::vector<Item>();
    }
  }

  Time start_;
  std::uint64_t last_ = 0;
  /// A bit for each level, and for each slot of a level, that has items.
  unsigned levels_ = 0;
  std::array<std::uint64_t, kLevels> digits_{};
  std::array<Slot, std::size_t{kLevels} * kDigits> slots_;
};

}  // namespace gridmarket::sims
