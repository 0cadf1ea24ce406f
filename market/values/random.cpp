#include "market/values/random.hpp"

namespace gridmarket {

Random random_stream(std::uint64_t seed, std::uint64_t stream) {
  // PCG streams that start from one state are correlated, so each gets a state of its own.
  pcg64 scrambler(seed);
  scrambler.advance(stream);
  return {scrambler(), stream};
}

}  // namespace gridmarket
