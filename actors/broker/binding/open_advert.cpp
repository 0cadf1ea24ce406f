#include "actors/broker/binding/open_advert.hpp"

#include <algorithm>

namespace gridmarket {
namespace {

/// A seller loses its claim to any other once the start that it named is this long past.
constexpr Duration kClaimPatience = 1min;
/// Less could come from the delay of messages alone, and a claim would go to and fro for ever.
constexpr Duration kLeastGainOfMove = 5s;

void send_again(const Job& job, const Directory& directory, Recipient& recipient, Context& context,
                std::uint32_t evictions = 0) {
  if (const Listing* seller = directory.find(recipient.party)) {
    OpenAdvert::send(job, *seller, recipient, context, evictions);
  }
}

}  // namespace

Recipient* OpenAdvert::recipient(Party party) {
  const auto found = std::ranges::find(recipients, party, &Recipient::party);
  return found == recipients.end() ? nullptr : &*found;
}

void OpenAdvert::send(const Job& job, const Listing& seller, Recipient& recipient, Context& context,
                      std::uint32_t evictions) {
  recipient.left = job.waiting();
  recipient.advertised = context.now();
  const Demand demand = job.demand_on(seller);
  // A task of one core never waits beside an idle one.
  recipient.claims &= demand.cores > 1;
  context.send(
      resource_of(seller.party),
      Advert{job.id(), recipient.left, job.submission().time, demand, job.submission().priority,
             demand.cores > 1 && !recipient.claims, evictions, recipient.ceiling});
}

void OpenAdvert::grant_claim(const Job& job, const Directory& directory, Recipient& asker,
                             Context& context) {
  if (asker.claims) {
    return;
  }
  if (std::ranges::count_if(recipients, &Recipient::claims) >= job.waiting()) {
    // Moving a claim wastes the time for which cores have been kept idle, so it must halve the
    // wait.
    Recipient* latest = latest_claim();
    const Time now = context.now();
    const bool overdue = latest->start + kClaimPatience < now;
    const Duration gain = latest->start == kNever ? 0s : latest->start - std::max(asker.start, now);
    if (!overdue && gain <= std::max((latest->start - now) / 2, kLeastGainOfMove)) {
      return;
    }
    latest->claims = false;
    send_again(job, directory, *latest, context);
  }
  asker.claims = true;
  send_again(job, directory, asker, context);
}

void OpenAdvert::trim_claims(const Job& job, const Directory& directory, Context& context) {
  for (auto claims = std::ranges::count_if(recipients, &Recipient::claims); claims > job.waiting();
       --claims) {
    Recipient& latest = *latest_claim();
    latest.claims = false;
    send_again(job, directory, latest, context);
  }
}

void OpenAdvert::ask_for_evictions(const Job& job, const Directory& directory, Context& context) {
  std::uint32_t wanted = job.waiting();
  for (Recipient& recipient : recipients) {
    if (const std::uint32_t tasks = std::min(wanted, std::exchange(recipient.evictable, 0))) {
      wanted -= tasks;
      recipient.claims = true;
      recipient.start = context.now();
      send_again(job, directory, recipient, context, tasks);
    }
  }
  trim_claims(job, directory, context);
}

Recipient* OpenAdvert::latest_claim() {
  return &*std::ranges::max_element(
      recipients, {}, [](const Recipient& each) { return std::pair(each.claims, each.start); });
}

}  // namespace gridmarket
