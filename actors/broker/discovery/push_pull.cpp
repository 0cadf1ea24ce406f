// `push-pull`: one query to each site's information server stands for its resources' quotes.
#include <map>

#include "actors/broker/discovery/discovery.hpp"

namespace gridmarket {
namespace {

class PushPullDiscovery final : public Discovery {
 public:
  explicit PushPullDiscovery(Desk& desk)
      : desk_(desk), with_best_(desk.rules->selection == "weighted") {}

  const Sellers& canvass(const Canvass& canvass, const Sellers& drawn, Context& context) override {
    std::map<Party, std::vector<Party>> by_keeper;
    for (const Listing* seller : drawn) {
      // The last round may have failed for want of a keeper.
      if (seller->keeper == kNobody || (canvass.again && desk_.rules->lease > Duration{})) {
        inquire(canvass.job, canvass.round, *seller, context);
      } else {
        by_keeper[seller->keeper].push_back(seller->party);
      }
    }
    for (auto& [keeper, resources] : by_keeper) {
      context.send(information_server_of(keeper),
                   Query{canvass.job.id(), canvass.round, std::move(resources), with_best_});
    }
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the desk keeps it
    return drawn;
  }

 private:
  Desk& desk_;
  bool with_best_;
};

}  // namespace

std::unique_ptr<Discovery> make_push_pull_discovery(Desk& desk) {
  return std::make_unique<PushPullDiscovery>(desk);
}

}  // namespace gridmarket
