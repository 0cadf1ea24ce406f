// Asks for memory ahead of its use, since a large simulation would else mostly wait for it.
#pragma once

#include <cstddef>

namespace gridmarket {

/// Any address will do. This and its callers are forced inline, because GCC deletes calls
/// to a function that only prefetches.
template <std::size_t Size>
[[gnu::always_inline]] inline void prefetch_bytes(const void* start) {
  constexpr std::size_t kCacheLine = 64;
#pragma GCC unroll 64
  for (std::size_t offset = 0; offset < Size; offset += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
  }
}

template <class Value>
[[gnu::always_inline]] inline void prefetch(const Value* value) {
  // The processor would search its page tables for null every time.
  if (value != nullptr) {
    prefetch_bytes<sizeof(Value)>(value);
  }
}

}  // namespace gridmarket
