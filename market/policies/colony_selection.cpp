// The ant colony as a selection: it plans batches, and ranks for a lone task by its trails.
#include "market/policies/colony.hpp"
#include "market/policies/selection.hpp"

namespace gridmarket {
namespace {

class ColonySelection final : public Selection {
 public:
  explicit ColonySelection(const ColonyRules& rules) : colony_(rules) {}

  /// For one task the ants have nothing to search: the best plan is the earliest finish, judged as
  /// if the resource worked at its trail times its stated speed.
  double rank(const Prospect& prospect, Random& /*random*/) override {
    return to_seconds(prospect.finish - prospect.now) / colony_.trail(prospect.listing.party);
  }

  Colony* colony() override { return &colony_; }

 private:
  Colony colony_;
};

}  // namespace

std::unique_ptr<Selection> make_colony_selection(const Rules& rules) {
  return std::make_unique<ColonySelection>(rules.colony);
}

}  // namespace gridmarket
