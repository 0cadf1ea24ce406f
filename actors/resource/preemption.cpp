#include "actors/resource/preemption.hpp"

#include <algorithm>
#include <ranges>

namespace gridmarket {

std::int64_t Preemption::evictable_cores(Party buyer, Price bid) const {
  std::int64_t cores = 0;
  for (const Contract* contract : candidates(buyer, bid)) {
    cores += contract->work.cores;
  }
  return cores;
}

Price Preemption::make_room(Party buyer, Price bid, std::int64_t cores) {
  // Tasks that were evicted earlier may still be saving their checkpoints.
  for (const ContractId& id : contracts_.all()) {
    if (const Contract* contract = contracts_.find(id);
        contract->state == TaskState::kActive && contract->evicted()) {
      cores -= contract->work.cores;
    }
  }
  std::vector<const Contract*> chosen = candidates(buyer, bid);
  std::ranges::stable_sort(chosen, std::greater{}, [&](const Contract* contract) {
    return std::tuple(preempts() ? -bid_of(*contract).millionths : 0,
                      contract->state == TaskState::kPending, contract->since);
  });
  std::size_t taken = 0;
  for (; taken < chosen.size() && cores > 0; ++taken) {
    cores -= chosen[taken]->work.cores;
  }
  chosen.resize(taken);
  const char* const why = capacity_.listing->free_to(buyer) ? "its seller's owner needed the cores"
                                                            : "a higher bid took its cores";
  Price displaced;
  // The last may be wide enough to spare some of the others, of which the oldest is spared first.
  for (const Contract* contract : std::views::reverse(chosen)) {
    if (cores + contract->work.cores <= 0) {
      cores += contract->work.cores;
    } else {
      victims.push_back({contract->work.contract, because(Cause::kEvicted, why)});
      displaced = std::max(displaced, bid_of(*contract));
    }
  }
  return displaced;
}

void Preemption::evict_underbids() {
  // A price that follows the load would fall again, and tasks would evict each other for ever.
  if (!preempts() || capacity_.tariff.pricing().follows_load()) {
    return;
  }
  for (const Contract* contract : evictable()) {
    if (contract->bid > Price{} && contract->bid < capacity_.tariff.price()) {
      victims.push_back(
          {contract->work.contract, because(Cause::kEvicted, "the price passed its bid")});
    }
  }
}

void Preemption::watch(const Contract& contract, Time end, Context& context) {
  const Time due = end - contract.work.grace;
  watched_.emplace(due, contract.work.contract);
  context.wake(due, {Alarm::kGiveWay});
}

void Preemption::give_way(Context& context) {
  while (!watched_.empty() && watched_.begin()->first <= context.now()) {
    const auto [due, id] = watched_.extract(watched_.begin()).value();
    const Contract* contract = contracts_.find(id);
    if (contract == nullptr || contract->state == TaskState::kDone) {
      continue;
    }
    // The booking may have been released or moved, or other cores may have come free for it.
    const Duration grace = contract->work.grace;
    const Time limit = later_by(contract->since, contract->billable);
    const Time end =
        contract->state == TaskState::kActive ? capacity_.schedule->extend(id, limit) : due;
    if (end < limit && end - grace > context.now()) {
      watch(*contract, end, context);
    } else if (end < limit) {
      victims.push_back({id, because(Cause::kEvicted, "a booking needed its cores")});
    }
  }
}

/// Others' tasks, except those with a booking or a guaranteed deadline. An auction that pre-empts
/// guarantees nothing.
std::vector<const Contract*> Preemption::evictable() const {
  std::vector<const Contract*> found;
  for (const ContractId& id : contracts_.all()) {
    const Contract* contract = contracts_.find(id);
    const bool guaranteed =
        contract->due != kNever && capacity_.admission->promises() && !preempts();
    if (contract->state != TaskState::kDone && !contract->evicted() && !contract->work.own_cores &&
        !guaranteed && !capacity_.listing->free_to(id.buyer)) {
      found.push_back(contract);
    }
  }
  return found;
}

std::vector<const Contract*> Preemption::candidates(Party buyer, Price bid) const {
  if (capacity_.listing->free_to(buyer)) {
    return owner_first_ ? evictable() : std::vector<const Contract*>{};
  }
  if (!preempts() || bid == Price{}) {
    return {};
  }
  std::vector<const Contract*> found = evictable();
  std::erase_if(found, [&](const Contract* contract) { return bid_of(*contract) >= bid; });
  return found;
}

}  // namespace gridmarket
