// Seeded random numbers that are the same on every platform.
#pragma once

#include <pcg_random.hpp>

#include <cstdint>

namespace gridmarket {

/// Use it with Boost.Random's distributions: the standard library's differ between vendors.
using Random = pcg32;

/// One of a seed's many streams, unrelated to its neighbours.
Random random_stream(std::uint64_t seed, std::uint64_t stream);

/// A number in [0, bound), with a bias under bound ÷ 2^32.
inline std::uint32_t random_below(Random& random, std::size_t bound) {
  return static_cast<std::uint32_t>((std::uint64_t{random()} * bound) >> 32);
}

/// A number in [low, high).
inline double random_between(Random& random, double low, double high) {
  return low + (high - low) * 0x1p-32 * random();
}

}  // namespace gridmarket
