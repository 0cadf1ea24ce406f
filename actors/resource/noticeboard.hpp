// Late binding, on the seller's side: the adverts that a resource holds, and its calls for them.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "actors/resource/capacity.hpp"
#include "actors/role.hpp"

namespace gridmarket {

class Noticeboard {
 public:
  /// See `make_resource` for `lookahead`.
  Noticeboard(const Capacity& capacity, Duration lookahead)
      : capacity_(capacity), lookahead_(lookahead) {}

  bool empty() const { return notices_.empty(); }
  /// The cores that the advertised tasks want.
  std::int64_t waiting_cores() const { return waiting_cores_; }

  void pin(Party buyer, const Advert& advert);
  void remove(Party buyer, JobId job);
  void clear();

  /// Uses up one call for the job, and returns its price; nothing if there was no call.
  std::optional<Price> redeem(Party buyer, JobId job, Time now);
  /// How long one of the job's tasks kept its cores, or kForever if there is no telling any more.
  void learn(Party buyer, JobId job, Duration took);

  /// Calls for as much as there is room for.
  void call(Context& context);

  bool awaits_answers() const { return !calling_.empty(); }
  /// Frees the room held for buyers that have not answered, and forgets their adverts.
  void expire_calls(Time now);

 private:
  /// Highest bid, then earliest deadline, then oldest. An array's age counts from its last task
  /// taken, so that arrays take turns.
  using Rank = std::tuple<std::int64_t, Time, Time, std::uint64_t>;

  struct Notice {
    /// With item 0.
    ContractId job;
    Demand demand;
    std::uint32_t count = 0;
    /// Of the count, those that room is held for.
    std::uint32_t called = 0;
    Price price;
    Time called_at;
    Duration typical_run = kForever;
  };
  using Notices = std::map<Rank, Notice>;

  /// The earliest start of the first task in line that is too wide, and the cores it leaves over.
  struct Claim {
    Time start;
    std::int64_t spare = 0;
  };

  Notices::iterator find(Party buyer, JobId job);
  Notices::iterator erase(Notices::iterator notice);
  void set_count(Notice& notice, std::uint32_t count);
  void set_called(Notice& notice, std::uint32_t called);
  std::int64_t room() const;
  std::int64_t wanted(const Notice& notice, const Entry& task, const std::optional<Claim>& claim,
                      Time now) const;
  Claim claim_for(int cores, Time now) const;

  const Capacity& capacity_;
  Duration lookahead_;
  Notices notices_;
  IdMap<ContractId, Notices::iterator> places_;
  /// The notices with calls out, and the cores held for those.
  std::vector<const Notice*> calling_;
  std::int64_t held_cores_ = 0;
  std::int64_t waiting_cores_ = 0;
  std::uint64_t pinned_ = 0;
};

}  // namespace gridmarket
