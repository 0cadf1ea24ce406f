// Cliff's zero-intelligence-plus traders. Each asks for a little more after a trade, and concedes a
// little after going without. Sellers also hear of their rivals' trades, but buyers only of their
// own.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "market/policies/bidding.hpp"
#include "market/policies/pricing.hpp"

namespace gridmarket {
namespace {

/// The price that a trader names, which learns by the Widrow-Hoff rule with momentum. The ranges
/// are Cliff's.
class ZipPrice {
 public:
  enum Direction : std::int8_t { kDown = -1, kUp = 1 };

  /// Starts a random margin away from the limit.
  ZipPrice(Price limit, Direction margin, Random& random)
      : credits_(limit.credits() * (1 + int{margin} * random_between(random, 0.05, 0.35))),
        rate_(random_between(random, 0.1, 0.5)),
        momentum_(random_between(random, 0, 0.1)) {}

  Price price() const { return Price::from_credits(credits_); }

  /// Moves part of the way to a target that lies a little beyond `price`.
  void aim_past(Price price, Direction direction, Random& random) {
    const double target = price.credits() * (1 + int{direction} * random_between(random, 0, 0.05));
    change_ = momentum_ * change_ + (1 - momentum_) * rate_ * (target - credits_);
    credits_ = std::clamp(credits_ + change_, 0.0, kMostCredits);
  }

 private:
  static constexpr double kMostCredits = 1e12;

  double credits_;
  double rate_;
  double momentum_;
  double change_ = 0;
};

class ZipBidding final : public Bidding {
 public:
  Price bid(Price limit, Random& random) override {
    return (bid_ ? *bid_ : bid_.emplace(limit, ZipPrice::kDown, random)).price();
  }

  void note_purchase(Price price, Random& random) override {
    // One's own machines are free, which says nothing of the market.
    if (bid_ && price > Price{}) {
      bid_->aim_past(price, ZipPrice::kDown, random);
    }
  }

  void note_failure(Price limit, Random& random) override {
    if (bid_ && bid_->price() < limit) {
      bid_->aim_past(bid_->price(), ZipPrice::kUp, random);
    }
  }

 private:
  std::optional<ZipPrice> bid_;
};

/// The seller's limit is its base price.
class ZipPricing final : public Pricing {
 public:
  explicit ZipPricing(const Rules& rules) : patience_(rules.time_slice) {}

  double price(const PriceInputs& inputs) override {
    Random& random = inputs.random;
    ZipPrice& ask = ask_ ? *ask_ : ask_.emplace(inputs.base, ZipPrice::kUp, random);
    const bool has_unsold_cores = inputs.load < 1 && (declined_ || inputs.waiting > 0);
    for (const Price trade : std::exchange(trades_, {})) {
      if (trade >= std::min(ask.price(), inputs.previous)) {
        // A rival's word moves the price only so far.
        ask.aim_past(std::min(trade, Price{2 * inputs.previous.millionths}), ZipPrice::kUp, random);
      } else if (has_unsold_cores) {
        ask.aim_past(std::max(trade, inputs.base), ZipPrice::kDown, random);
      }
    }
    if (has_unsold_cores && ask.price() > inputs.base && inputs.time >= conceded_ + patience_) {
      ask.aim_past(inputs.previous, ZipPrice::kDown, random);
      conceded_ = inputs.time;
      declined_ = false;
    }
    return std::max(ask.price(), inputs.base).credits();
  }

  void note_sale(const SaleMade& sale) override { note_rival_sale(sale.price); }
  void note_rival_sale(Price price) override {
    if (price > Price{} && trades_.size() < kMostTradesKept) {
      trades_.push_back(price);
    }
  }
  void note_decline(bool /*first*/) override { declined_ = true; }

  bool watches_rivals() const override { return true; }
  bool is_random() const override { return true; }
  bool drifts() const override { return true; }
  bool discounts() const override { return false; }
  double usual_cap() const override { return kCapOfSearchingPrices; }

 private:
  static constexpr std::size_t kMostTradesKept = 64;

  Duration patience_;
  std::optional<ZipPrice> ask_;
  /// The prices of the trades that it has heard of since it last set its own.
  std::vector<Price> trades_;
  bool declined_ = false;
  Time conceded_;
};

}  // namespace

std::unique_ptr<Bidding> make_zip_bidding(const Rules& /*rules*/) {
  return std::make_unique<ZipBidding>();
}

std::unique_ptr<Pricing> make_zip_pricing(const Rules& rules) {
  return std::make_unique<ZipPricing>(rules);
}

}  // namespace gridmarket
