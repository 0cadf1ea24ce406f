#include "nodes/execution/local/processor_shares.hpp"

#include <algorithm>
#include <tuple>

namespace gridmarket::nodes {

ProcessorShares::ProcessorShares(const std::vector<int>& processors) {
  for (const int processor : processors) {
    shares_.push_back({processor});
  }
}

cpu_set_t ProcessorShares::take(int cores, int preferred) {
  const auto last = shares_.begin() + std::min<std::ptrdiff_t>(cores, std::ssize(shares_));
  std::ranges::partial_sort(shares_, last, {}, [&](const Share& share) {
    return std::tuple(share.jobs, share.processor != preferred, share.processor);
  });
  cpu_set_t taken{};
  for (auto share = shares_.begin(); share != last; ++share) {
    ++share->jobs;
    CPU_SET(share->processor, &taken);
  }
  return taken;
}

void ProcessorShares::give_back(const cpu_set_t& taken) {
  for (Share& share : shares_) {
    share.jobs -= CPU_ISSET(share.processor, &taken) ? 1 : 0;
  }
}

}  // namespace gridmarket::nodes
