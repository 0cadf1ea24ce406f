// Gode and Sunder's zero-intelligence buyer, constrained never to bid at a loss.
#include "market/policies/bidding.hpp"

namespace gridmarket {
namespace {

class ZicBidding final : public Bidding {
 public:
  Price bid(Price limit, Random& random) override {
    return Price::from_credits(random_between(random, 0, limit.credits()));
  }
};

}  // namespace

std::unique_ptr<Bidding> make_zic_bidding(const Rules& /*rules*/) {
  return std::make_unique<ZicBidding>();
}

}  // namespace gridmarket
