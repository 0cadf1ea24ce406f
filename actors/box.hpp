// Where a role keeps its large records, which come and go with each task.
#pragma once

#include <array>
#include <memory>

#include "market/values/id_table.hpp"

namespace gridmarket {

/// A thread's last few freed blocks for one type. The next record gets memory that is still in the
/// cache, which the allocator's own short list seldom has left.
template <class Value>
class Spares {
 public:
  static void* take() {
    Spares& own = of_thread();
    return own.count_ > 0 ? own.blocks_[--own.count_] : ::operator new(sizeof(Value));
  }

  static void give(void* block) {
    if (Spares& own = of_thread(); own.count_ < own.blocks_.size()) {
      own.blocks_[own.count_++] = block;
    } else {
      ::operator delete(block);
    }
  }

  ~Spares() {
    while (count_ > 0) {
      ::operator delete(blocks_[--count_]);
    }
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  /// Reuse would hide a use after free.
  static constexpr std::size_t kMost = 0;
#else
  static constexpr std::size_t kMost = 128;
#endif

  static Spares& of_thread() {
    thread_local Spares spares;
    return spares;
  }

  std::size_t count_ = 0;
  std::array<void*, kMost> blocks_{};
};

struct Unbox {
  template <class Value>
  void operator()(Value* value) const {
    std::destroy_at(value);
    Spares<Value>::give(value);
  }
};

template <class Value>
using Box = std::unique_ptr<Value, Unbox>;

/// Builds the value that `make` returns in its box, with no copy.
template <class Make, class Value = std::invoke_result_t<Make>>
Box<Value> boxed(Make make) {
  std::unique_ptr<void, decltype([](void* block) { Spares<Value>::give(block); })> block(
      Spares<Value>::take());
  new (block.get()) Value(make());
  return Box<Value>(static_cast<Value*>(block.release()));
}

/// Its values stay in place.
template <class Id, class Value, std::size_t Inline = 8>
using BoxTable = IdTable<Id, Box<Value>, Inline>;

/// The value for `id`, or null.
template <class Id, class Value, std::size_t Inline>
Value* find_in(const BoxTable<Id, Value, Inline>& table, const Id& id) {
  const Box<Value>* box = table.find(id);
  return box != nullptr ? box->get() : nullptr;
}

}  // namespace gridmarket
