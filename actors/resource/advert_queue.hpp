// Late binding, on the seller's side: the adverts that a resource holds, and its calls for them.
#pragma once

#include <optional>

#include "actors/resource/advert_auction.hpp"
#include "actors/resource/fair_share.hpp"
#include "actors/resource/preemption.hpp"
#include "actors/resource/setbacks.hpp"
#include "actors/role.hpp"
#include "market/values/id_table.hpp"

namespace gridmarket {

class AdvertQueue {
 public:
  AdvertQueue(const Capacity& capacity, FairShare& fair_share, Preemption& preemption,
              const Rules& rules)
      : capacity_(capacity),
        fair_share_(fair_share),
        preemption_(preemption),
        lookahead_(rules.lookahead),
        call_window_(rules.call_window) {}

  bool empty() const { return entries_.empty(); }
  /// The cores that the advertised tasks want.
  std::int64_t waiting_cores() const { return waiting_cores_; }

  /// The cores that are held for calls.
  std::int64_t held_cores() const { return held_cores_; }

  void add(Party buyer, const Advert& advert, Context& context);
  void remove(Party buyer, JobId job, Time now);
  void clear();

  /// Uses up one call for the job, and returns its price and the wait; nothing if there was no
  /// call.
  std::optional<SaleMade> take_call(Party buyer, JobId job, Time now);
  /// How long one of the job's tasks kept its cores, or kForever if there is no telling any more.
  void learn(Party buyer, JobId job, Duration took);

  /// Calls, in order of rank, for as much as there is room for. The first task that must wait and
  /// does not yield has a claim on its earliest start, and others pass it only if they do not delay
  /// it.
  void call(Context& context);

  /// Notes that cores stood idle for this buyer. If that happens too much, its adverts go to the
  /// back of the queue.
  void note_idling(Party buyer, std::int64_t cores, Duration time, Time now);
  bool is_set_back(Party buyer, Time now) const { return now < setbacks_.set_back_until(buyer); }
  bool any_set_back(Time now) const { return now < setbacks_.last_setback_ends(); }

  bool awaits_answers() const { return !calling_.empty(); }
  /// Frees the room held for buyers that have not answered, and forgets their adverts.
  void expire_calls(Time now);

 private:
  static ContractId job_key(Party buyer, JobId job) { return {buyer, {{job}}}; }
  QueuedAdverts::iterator find(Party buyer, JobId job);
  QueuedAdverts::iterator erase(QueuedAdverts::iterator queued);
  AdvertRank::Class class_of(QueuedAdvert& queued, Time now);
  void reclassify(QueuedAdverts::iterator place, Time now);
  void update_bids(Time now);
  static bool is_too_late(const QueuedAdvert& queued, const Entry& task, Time now);
  bool notes_underbid(const QueuedAdvert& queued);
  void defer_underbids(Context& context);
  void rerank(QueuedAdverts::iterator place, const AdvertRank& rank);
  /// Call this when a call is answered or given up, to count the time that its cores stood idle.
  void note_wait(const QueuedAdvert& queued, Time now);
  void set_count(QueuedAdvert& queued, std::uint32_t count);
  void set_called(QueuedAdvert& queued, std::uint32_t called);
  void call_for(QueuedAdvert& queued, std::int64_t count, Context& context);
  double score_of(const QueuedAdvert& queued, Time now) const;
  QueuedAdvert* call_in_order(AdvertWalk& walk, Context& context);
  bool hold_back(QueuedAdvert& queued, const Entry& task, Context& context);
  void await_reservation(const Entry& task, Context& context);
  void call_around(const Entry& first, AdvertWalk& walk, Context& context);

  Entry entry_of(const QueuedAdvert& queued, Time now) const;
  Duration gap_before_booking(const QueuedAdvert& queued, Time now) const;
  Duration round_trip() const { return 2 * capacity_.listing->latency; }
  std::int64_t room() const;
  std::int64_t room_for(const Entry& task, Time now) const;
  std::int64_t room_ahead(const QueuedAdvert& queued) const;
  bool admits(const Entry& task, Time now) const;
  bool must_share(const QueuedAdvert& queued, Time now) const;

  const Capacity& capacity_;
  FairShare& fair_share_;
  Preemption& preemption_;
  Duration lookahead_;
  Duration call_window_;
  Setbacks setbacks_;
  AdvertAuction auction_{capacity_};
  QueuedAdverts entries_;
  IdTable<ContractId, QueuedAdverts::iterator, 1> places_;
  /// The adverts with calls out, and the cores held for those.
  std::vector<const QueuedAdvert*> calling_;
  /// The adverts that a round of calls has found to be below the posted price.
  std::vector<ContractId> underbids_;
  /// The advert for which cores are being kept idle. Its owner keeps its turn until it is called.
  const QueuedAdvert* claimant_ = nullptr;
  std::int64_t held_cores_ = 0;
  std::int64_t waiting_cores_ = 0;
  std::uint64_t arrivals_ = 0;
  Time last_alarm_ = kNever;
};

}  // namespace gridmarket
