#include "nodes/execution/slurm/allocation_table.hpp"

#include <fmt/format.h>

#include <list>
#include <ranges>

#include "market/values/units.hpp"
#include "nodes/execution/endings.hpp"

namespace gridmarket::nodes {
namespace {

using AllocationState = Allocation::State;

constexpr Duration kFirstSubmitPause = 1s;
constexpr Duration kLongestSubmitPause = 1min;
/// How long a setback is remembered, so that a limit that has been raised is found again.
constexpr Duration kSetbackMemory = 10min;
/// The limit may be one that the job exceeds by itself, or one that other users' jobs have reached.
constexpr Duration kUsageLimitPatience = 1h;

/// Why a job could not run in the partition even if it were empty.
std::optional<std::string> misfit(const Need& need, const SlurmPartition& partition) {
  const Duration longest = capacity_of(partition, 0).longest_job;
  if (!need.open_ended && need.time - kAllocationTimeMargin > longest) {
    return "Slurm's partition allows a job at most " + gridmarket::to_string(longest);
  }
  if (!has_machine_for(partition, need.cores, need.memory)) {
    return fmt::format("no machine in Slurm's partition has {} cores and {} of memory", need.cores,
                       to_string(need.memory));
  }
  return std::nullopt;
}

}  // namespace

bool Allocation::fits(const Need& need, Instant now) const {
  if (state == State::closed || need.cores != purpose.cores || need.gpus != purpose.gpus ||
      need.memory > purpose.memory) {
    return false;
  }
  const bool got_all_there_is = need.open_ended && purpose.open_ended && need.time <= purpose.time;
  return left(now) >= need.time ||
         (got_all_there_is &&
          left(now) >= std::max(granted - sharing_time(granted), 2 * kAllocationTimeMargin));
}

void AllocationTable::add(Job job, const SlurmPartition& partition) {
  const Need need = need_of(job);
  if (const std::optional<std::string> cause = misfit(need, partition)) {
    never_run.push_back(never_started(job.contract, *cause));
    return;
  }
  reasons.emplace_back(job.contract, "");
  waiting_.push_back({std::move(job), need});
}

void AllocationTable::withdraw(const ContractId& contract) {
  if (std::erase_if(waiting_, [&](const auto& one) { return one.job.contract == contract; }) > 0) {
    never_run.push_back(stopped_in_queue(contract));
  }
}

std::optional<Job> AllocationTable::take_for(const Allocation& allocation, Instant now) {
  const auto first = std::ranges::find_if(
      waiting_, [&](const WaitingJob& one) { return allocation.fits(one.need, now); });
  if (first == waiting_.end()) {
    return std::nullopt;
  }
  Job job = std::move(first->job);
  waiting_.erase(first);
  return job;
}

void AllocationTable::abandon_waiting(const std::string& cause, Instant now) {
  give_back(cause, [&](const Need& need) { return !has_place_for(need, false, now); });
}

std::optional<AllocationRequest> AllocationTable::plan(const SlurmPartition& partition,
                                                       Duration linger, Instant now) {
  std::erase_if(setbacks_, [&](const auto& entry) { return now >= entry.second.forget_at; });
  int free_cores = partition.cores;
  std::list<Allocation*> free;
  for (auto& [id, allocation] : allocations) {
    free_cores -= allocation.purpose.cores;
    if (allocation.state == AllocationState::queued) {
      free.push_back(&allocation);
    } else if (allocation.state < AllocationState::busy) {
      free.push_front(&allocation);
    }
  }
  std::vector<WaitingJob*> unpaired;
  for (WaitingJob& waiting : waiting_ | std::views::take(2 * kMostAllocations)) {
    const auto match = std::ranges::find_if(
        free, [&](const Allocation* one) { return one->fits(waiting.need, now); });
    if (match != free.end()) {
      (*match)->wanted_at = now;
      report_reason(waiting, (*match)->reason);
      free.erase(match);
    } else {
      unpaired.push_back(&waiting);
    }
  }
  // An allocation that no waiting job can use may be what keeps another in Slurm's queue.
  const bool is_crowded = !unpaired.empty() || (!waiting_.empty() && has(AllocationState::queued));
  for (Allocation* unused : free) {
    const bool is_useless = std::ranges::none_of(
        waiting_, [&](const WaitingJob& one) { return unused->fits(one.need, now); });
    if ((is_crowded && is_useless) || now >= unused->wanted_at + linger) {
      unused->state = AllocationState::closed;
    }
  }
  for (WaitingJob* waiting : unpaired) {
    const std::size_t before = waiting_.size();
    const std::optional<AllocationRequest> request = request_for(*waiting, partition, now);
    // Once jobs have been given back, the other pointers are stale until the next call.
    if (request || waiting_.size() != before) {
      const bool has_room = request && allocations.size() < kMostAllocations &&
                            (request->need.cores <= free_cores || allocations.empty());
      return has_room ? request : std::nullopt;
    }
  }
  return std::nullopt;
}

/// Nothing if the job must wait. Jobs like it are given back if Slurm would not take the request.
std::optional<AllocationRequest> AllocationTable::request_for(WaitingJob& waiting,
                                                              const SlurmPartition& partition,
                                                              Instant now) {
  const Need need = waiting.need;
  const auto found = setbacks_.find(size_of(need));
  const Setback setback = found == setbacks_.end() ? Setback{.is_probing = false} : found->second;
  const std::optional<Duration> time = time_to_ask(need, partition, setback.too_long);
  if (const std::optional<std::string> cause = time ? misfit(need, partition) : setback.cause) {
    give_back(*cause, [&](const Need& other) {
      return size_of(other) == size_of(need) && other.time >= need.time &&
             !has_place_for(other, false, now);
    });
    if (!time) {
      found->second.forget_at = std::min(setback.forget_at, now + kLongestSubmitPause);
    }
    return std::nullopt;
  }
  const bool awaits_probe =
      setback.is_probing && std::ranges::any_of(allocations, [&](const auto& entry) {
        return entry.second.state == AllocationState::queued &&
               size_of(entry.second.purpose) == size_of(need);
      });
  if (now < setback.retry_at || awaits_probe) {
    report_reason(waiting, setback.cause);
    return std::nullopt;
  }
  return AllocationRequest{need, *time};
}

void AllocationTable::on_queue(const std::vector<QueueEntry>& queue, Instant now) {
  const bool user_runs_jobs = std::ranges::count(queue, "RUNNING", &QueueEntry::state) > 0;
  for (auto& [id, allocation] : allocations) {
    if (allocation.state != AllocationState::queued) {
      continue;
    }
    const auto entry = std::ranges::find(queue, id, &QueueEntry::id);
    if (entry == queue.end()) {
      on_failed(allocation, fmt::format("Slurm's job {} is gone", fmt::underlying(id)), now);
      continue;
    }
    allocation.granted = entry->time_limit;
    if (allocation.granted < allocation.asked && !allocation.fits(allocation.purpose, now)) {
      note_too_long(allocation.purpose, std::min(allocation.granted + 1min, allocation.asked),
                    fmt::format("Slurm cut the time limit of its job {} to {}", fmt::underlying(id),
                                gridmarket::to_string(allocation.granted)),
                    now);
      allocation.state = AllocationState::closed;
    } else {
      on_pending(allocation, *entry, user_runs_jobs, now);
    }
  }
}

void AllocationTable::on_pending(Allocation& allocation, const QueueEntry& entry,
                                 bool user_runs_jobs, Instant now) {
  using enum Obstacle;
  const Obstacle obstacle = entry.obstacle();
  allocation.reason = entry.reason == "None" ? "" : entry.reason;
  allocation.gives_up_at = obstacle == kUsageLimit && !user_runs_jobs
                               ? std::min(allocation.gives_up_at, now + kUsageLimitPatience)
                               : kLastInstant;
  // A job that needs its whole time waits for the maintenance to end.
  const bool can_shorten = allocation.purpose.open_ended && allocation.asked > kShortestAllocation;
  if (obstacle == kTimeLimit || (obstacle == kMaintenance && can_shorten)) {
    note_too_long(allocation.purpose, allocation.asked, entry.describe(), now);
    allocation.state = AllocationState::closed;
    return;
  }
  if (obstacle == kPermanent || now >= allocation.gives_up_at) {
    on_failed(allocation, entry.describe(), now);
    return;
  }
  if (const auto setback = setbacks_.find(size_of(allocation.purpose));
      setback != setbacks_.end() && obstacle != kUnknown) {
    setback->second.is_probing = false;
  }
  if (obstacle == kNone) {
    allocation.state = AllocationState::starting;
    allocation.ends_at = now + entry.left;
  }
}

void AllocationTable::on_rejected(const AllocationRequest& request, const std::string& cause,
                                  bool takes_less, Instant now) {
  // Under a limit on submitted jobs, such as QOSMaxSubmitJobPerUserLimit, ours take turns.
  const bool is_full = cause.find("SubmitJob") != std::string::npos;
  if (takes_less && !is_full) {
    note_too_long(request.need, request.time, cause, now);
    return;
  }
  back_off(request.need, cause, now);
  if (!is_full || allocations.empty()) {
    give_back(cause, [&](const Need& need) {
      return size_of(need) == size_of(request.need) && !has_place_for(need, true, now);
    });
  }
}

void AllocationTable::on_step_ready(Allocation& allocation, Instant now) {
  if (allocation.state != AllocationState::starting) {
    return;
  }
  // One that was found after a restart may have little time left through no fault of Slurm's.
  if (allocation.asked > 0s && !allocation.fits(allocation.purpose, now)) {
    on_failed(allocation, "Slurm's allocation took so long to start that too little time was left",
              now);
    return;
  }
  allocation.state = AllocationState::idle;
  if (const auto setback = setbacks_.find(size_of(allocation.purpose));
      setback != setbacks_.end() && now >= setback->second.retry_at) {
    setback->second.pause = {};
  }
}

void AllocationTable::on_failed(Allocation& allocation, const std::string& cause, Instant now) {
  if (std::exchange(allocation.state, AllocationState::closed) == AllocationState::closed) {
    return;
  }
  back_off(allocation.purpose, cause, now);
  // At least one job goes with it, so that queued allocations cannot fail in turn for ever.
  bool is_first = true;
  give_back(cause, [&](const Need& need) {
    return size_of(need) == size_of(allocation.purpose) &&
           !has_place_for(need, !std::exchange(is_first, false), now);
  });
}

void AllocationTable::note_too_long(const Need& need, Duration time, const std::string& cause,
                                    Instant now) {
  Setback& setback = setbacks_[size_of(need)];
  setback.cause = cause;
  setback.too_long = std::min(setback.too_long, time);
  setback.forget_at = now + kSetbackMemory;
  setback.is_probing = true;
}

void AllocationTable::back_off(const Need& need, const std::string& cause, Instant now) {
  note_too_long(need, kForever, cause, now);
  // Allocations that fail together count once.
  if (Setback& setback = setbacks_.at(size_of(need)); now >= setback.retry_at) {
    setback.pause = std::clamp(2 * setback.pause, kFirstSubmitPause, kLongestSubmitPause);
    setback.retry_at = now + setback.pause;
  }
}

void AllocationTable::report_reason(WaitingJob& waiting, const std::string& reason) {
  if (std::exchange(waiting.reason, reason) != reason) {
    reasons.emplace_back(waiting.job.contract, reason);
  }
}

bool AllocationTable::has_place_for(const Need& need, bool or_queued, Instant now) const {
  return std::ranges::any_of(allocations | std::views::values, [&](const Allocation& one) {
    return (or_queued || one.state >= AllocationState::idle) && one.fits(need, now);
  });
}

void AllocationTable::give_back(const std::string& cause,
                                const std::function<bool(const Need&)>& is_lost) {
  std::erase_if(waiting_, [&](const WaitingJob& waiting) {
    const bool lost = is_lost(waiting.need);
    if (lost) {
      never_run.push_back(never_started(waiting.job.contract, cause));
    }
    return lost;
  });
}

std::string AllocationTable::outage() const {
  for (const auto& [size, setback] : setbacks_) {
    if (std::get<0>(size) == 1 && std::get<3>(size) == 0 &&
        setback.too_long <= kShortestAllocation && allocations.empty()) {
      return setback.cause;
    }
  }
  return "";
}

int AllocationTable::idle_cores() const {
  int cores = 0;
  for (const auto& [id, allocation] : allocations) {
    cores += allocation.state == AllocationState::idle ? allocation.purpose.cores : 0;
  }
  return cores;
}

bool AllocationTable::has(Allocation::State state) const {
  return std::ranges::count(allocations | std::views::values, state, &Allocation::state) > 0;
}

}  // namespace gridmarket::nodes
