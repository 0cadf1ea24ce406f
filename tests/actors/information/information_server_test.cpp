#include "actors/information/information_server.hpp"

#include <doctest/doctest.h>

#include "support/listed.hpp"
#include "support/script.hpp"

namespace gridmarket::testing {
namespace {

struct CentralServer : Script {
  static constexpr Party kBuyer{1};
  static constexpr Party kSeller{2};

  explicit CentralServer(Rules rules = {})
      : Script(make_information_server({.rules = std::make_shared<Rules>(std::move(rules))})) {
    tell(resource_of(kSeller), Register{listed(kSeller)});
    tell(broker_of(kBuyer), Subscribe{});
  }

  /// The one directory that is published in the next `duration`.
  std::shared_ptr<const Directory> published_within(Duration duration) {
    wait(duration);
    const auto published = take<Publish>();
    REQUIRE(published.size() == 1);
    return published[0].directory;
  }
};

TEST_CASE_FIXTURE(CentralServer, "a crowd of registrations costs one snapshot, which all share") {
  for (std::uint64_t number = 3; number < 1002; ++number) {
    tell(resource_of(Party{number}), Register{listed(Party{number})});
  }
  const auto directory = published_within(50ms);
  CHECK(directory->present().size() == 1000);

  tell(broker_of(Party{2000}), Subscribe{});
  CHECK(published_within(0s) == directory);
}

TEST_CASE_FIXTURE(CentralServer, "a listing is replaced only by its owner's newer one") {
  tell(resource_of(kSeller), Register{listed(kSeller, 8, 3)});
  tell(resource_of(kSeller), Register{listed(kSeller, 4, 2)});
  tell(resource_of(Party{3}), Register{listed(kSeller, 0, 9)});
  CHECK(published_within(1s)->find(kSeller)->cores == 8);
}

TEST_CASE_FIXTURE(CentralServer, "a resource that misses three keep-alives is absent for a while") {
  published_within(119s);
  CHECK(take<KeepAlive>().size() == 3);

  const auto without = published_within(2s);
  CHECK(without->present().empty());
  CHECK(without->why_none(kBuyer, {}).cause == Cause::kSellersDown);

  tell(resource_of(kSeller), Alive{});
  CHECK(published_within(1s)->find(kSeller) != nullptr);
}

TEST_CASE_FIXTURE(CentralServer, "a resource that quits is not waited for") {
  tell(resource_of(kSeller), Quit{});
  CHECK(published_within(1s)->why_none(kBuyer, {}).cause == Cause::kNoMatch);
}

TEST_CASE_FIXTURE(CentralServer, "the server falls silent when its last user quits") {
  tell(user_of(kBuyer), Quit{});
  wait(1h);
  CHECK(sent.empty());
  CHECK(timers.empty());
}

TEST_CASE("a keep-alive period of 0 sends none") {
  CentralServer server({.keep_alive = 0s});
  server.wait(1h);
  CHECK(server.take<KeepAlive>().empty());
}

}  // namespace
}  // namespace gridmarket::testing
