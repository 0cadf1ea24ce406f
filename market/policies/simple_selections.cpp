// The selections that rank by a single figure.
#include "market/policies/selection.hpp"

namespace gridmarket {
namespace {

template <class Figure>
class RankBy final : public Selection {
 public:
  double rank(const Prospect& prospect, Random& random) override {
    return Figure{}(prospect, random);
  }
};

template <class Figure>
std::unique_ptr<Selection> rank_by(Figure /*figure*/) {
  return std::make_unique<RankBy<Figure>>();
}

}  // namespace

std::unique_ptr<Selection> make_cost_selection(const Rules& /*rules*/) {
  return rank_by([](const Prospect& it, Random&) { return it.price.credits() / it.listing.speed; });
}

std::unique_ptr<Selection> make_time_selection(const Rules& /*rules*/) {
  return rank_by([](const Prospect& it, Random&) { return to_seconds(it.finish); });
}

std::unique_ptr<Selection> make_rate_selection(const Rules& /*rules*/) {
  return rank_by([](const Prospect& it, Random&) { return it.price.credits(); });
}

std::unique_ptr<Selection> make_random_selection(const Rules& /*rules*/) {
  return rank_by([](const Prospect&, Random& random) { return static_cast<double>(random()); });
}

}  // namespace gridmarket
