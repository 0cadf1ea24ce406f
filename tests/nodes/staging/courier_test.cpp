#include "nodes/staging/courier.hpp"

#include <doctest/doctest.h>

#include <future>
#include <numeric>

#include "nodes/staging/chunks.hpp"
#include "support/grid/station.hpp"
#include "support/scratch.hpp"

namespace gridmarket::nodes {
namespace {

using FetchOutcome = std::future<std::optional<FetchFailure>>;

struct Shipper {
  Shipper(testing::Station& founder, CourierSettings settings)
      : station(founder, "shipper", {.start = false}),
        courier(station.network, store, std::move(settings)) {
    station.network.start();
  }
  ~Shipper() { station.network.stop(); }

  /// No two chunks of it are alike.
  ParcelId pack(std::int64_t bytes) const {
    std::vector<std::uint32_t> counting(bytes / 4);
    std::iota(counting.begin(), counting.end(), 0);
    const std::string_view content(reinterpret_cast<char*>(counting.data()), counting.size() * 4);
    return store.pack(std::vector<ParcelItem>{{scratch.write("file", content), "file"}});
  }

  FetchOutcome fetch(const Shipper& owner, ParcelId parcel) {
    auto promise = std::make_shared<std::promise<std::optional<FetchFailure>>>();
    station.network.locate(owner.station.party(), owner.station.address());
    courier.fetch(parcel, [promise](const auto& failure) { promise->set_value(failure); });
    return promise->get_future();
  }

  bool has_same(const Shipper& owner, ParcelId parcel) const {
    return testing::read_file(store.file(parcel)) == testing::read_file(owner.store.file(parcel));
  }

  testing::Scratch scratch;
  testing::Station station;
  ParcelStore store{scratch / "parcels", station.party()};
  Courier courier;
};

bool anyone_may(Party /*fetcher*/, ParcelId /*parcel*/) {
  return true;
}

}  // namespace

TEST_CASE("parcels of any size arrive whole, however many wait") {
  testing::Station founder;
  const Shipper owner(founder, {anyone_may});
  Shipper fetcher(founder, {anyone_may});
  // An archive of one file is 1536 bytes longer than the file.
  std::vector<std::int64_t> sizes{kChunkBytes - 1536, kWindowBytes - 1536, 3 * kWindowBytes};
  sizes.resize(2 * kTransfersPerOwner, 0);
  std::map<ParcelId, FetchOutcome> outcomes;
  for (const std::int64_t size : sizes) {
    outcomes[owner.pack(size)];
  }
  for (auto& [parcel, outcome] : outcomes) {
    outcome = fetcher.fetch(owner, parcel);
  }
  for (auto& [parcel, outcome] : outcomes) {
    CHECK_FALSE(outcome.get().has_value());
    CHECK(fetcher.has_same(owner, parcel));
  }
}

TEST_CASE("many fetches of one parcel are one transfer") {
  testing::Station founder;
  std::atomic<int> requests = 0;
  const Shipper owner(founder, {[&](Party, ParcelId) { return ++requests > 0; }});
  Shipper fetcher(founder, {.may_fetch = anyone_may, .retry_time = 1h});
  const ParcelId parcel = owner.pack(1000);
  std::array outcomes{fetcher.fetch(owner, parcel), fetcher.fetch(owner, parcel)};
  CHECK_FALSE(outcomes[0].get().has_value());
  CHECK_FALSE(outcomes[1].get().has_value());
  CHECK_FALSE(fetcher.fetch(owner, parcel).get().has_value());
  CHECK(requests == 1);
}

TEST_CASE("a transfer resumes after its link breaks") {
  testing::Station founder;
  std::atomic<int> requests = 0;
  Shipper owner(founder, {[&](Party asker, ParcelId) {
                  if (++requests == 3) {
                    owner.station.network.drop(asker);
                  }
                  return true;
                }});
  Shipper fetcher(founder, {.may_fetch = anyone_may, .retry_time = 20ms});
  const ParcelId parcel = owner.pack(6 * kWindowBytes);
  CHECK_FALSE(fetcher.fetch(owner, parcel).get().has_value());
  CHECK(fetcher.has_same(owner, parcel));
}

TEST_CASE("a fetch that fails says why, and leaves no file") {
  testing::Station founder;
  std::atomic<int> requests_allowed = 1000;
  Shipper owner(founder, {[&](Party, ParcelId) { return requests_allowed-- > 0; }});
  const ParcelId parcel = owner.pack(2 * kWindowBytes);
  CourierSettings settings{anyone_may};
  FetchFailure::Cause cause = FetchFailure::Cause::kRefused;
  SUBCASE("the owner says no, midway") {
    requests_allowed = 1;
  }
  SUBCASE("the owner has removed it") {
    owner.store.remove(parcel);
  }
  SUBCASE("it is too large") {
    settings.largest = Bytes{kWindowBytes};
  }
  SUBCASE("the owner is gone") {
    owner.station.network.stop();
    settings.patience = 50ms;
    cause = FetchFailure::Cause::kUnreachable;
  }
  Shipper fetcher(founder, settings);
  CHECK(fetcher.fetch(owner, parcel).get().value().cause == cause);
  CHECK(std::filesystem::is_empty(fetcher.store.folder()));
}

}  // namespace gridmarket::nodes
