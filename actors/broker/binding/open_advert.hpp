// One job's advert under late binding: which sellers hold it, and what each has answered.
#pragma once

#include <vector>

#include "actors/broker/job.hpp"
#include "actors/role.hpp"

namespace gridmarket {

/// A resource that holds the advert.
struct Recipient {
  Party party = kNobody;
  /// How many more tasks it believes the job to have.
  std::uint32_t left = 0;
  /// How many tasks it has called for and not yet been offered.
  std::uint32_t called = 0;
  Price price;
  double rank = 0;
  Time called_at;
  double degree = 0;
  Time advertised;
  /// It may keep cores idle until one of the job's tasks fits, which it expects at `start`.
  bool claims = false;
  Time start = kNever;
  /// As its Defer said.
  std::uint32_t evictable = 0;
  /// As in its Advert.
  Price ceiling = Price::unlimited();

  /// Callers are served in rising order of this: the closest match first, then the selection's
  /// choice.
  std::pair<double, double> order() const { return {called > 0 ? -degree : 1, rank}; }
};

struct OpenAdvert {
  Job::Rank rank;
  std::vector<Recipient> recipients;
  /// The sellers whose calls were turned down since the last draw.
  std::vector<Party> declined;
  /// How many calls have ever been turned down for their price.
  std::uint32_t declines = 0;
  Time gather_until;
  bool gathering = false;
  /// The grid has been searched for idle cores, so a seller may evict others for it.
  bool searched = false;
  /// Since the last draw, a seller has said that a booking is in the way.
  bool booked = false;
  std::uint32_t round = 0;
  Duration pause{};

  Recipient* recipient(Party party);
  /// Sends the advert, or a new version of it.
  static void send(const Job& job, const Listing& seller, Recipient& recipient, Context& context,
                   std::uint32_t evictions = 0);

  /// A wide task keeps cores idle at one seller only. This gives a claim to a seller that asks for
  /// one if a task has none, or takes it from a seller that would start much later.
  void grant_claim(const Job& job, const Directory& directory, Recipient& asker, Context& context);
  /// Takes back the claims that are more than the waiting tasks.
  void trim_claims(const Job& job, const Directory& directory, Context& context);
  /// Asks the owner's own resources to make room for the tasks that no seller has called for.
  void ask_for_evictions(const Job& job, const Directory& directory, Context& context);

 private:
  Recipient* latest_claim();
};

}  // namespace gridmarket
