#include "sims/engine/machine.hpp"

#include <algorithm>

namespace gridmarket::sims {

void Machine::start(const Work& work, Duration length, Time now) {
  advance(now);
  auto [entry, fresh] = runs_.try_emplace(work.contract);
  Run& run = entry.value();
  if (fresh) {
    run = plan(work, length, now);
  }
  run.end += progress_;
  run.stint = ++stints_;
  ends_.push({run.end, run.stint, work.contract});
}

void Machine::pause(const ContractId& contract, Time now) {
  advance(now);
  if (Run* run = find_in(runs_, contract)) {
    run->end -= progress_;
    ++stale_;
    run->stint = 0;
  }
}

void Machine::set_pace(double pace, Time now) {
  advance(now);
  pace_ = pace;
}

std::optional<WorkEnded> Machine::stop(const ContractId& contract, Time now) {
  advance(now);
  const Run* run = find_in(runs_, contract);
  if (run == nullptr) {
    return std::nullopt;
  }
  const Duration lacking{std::llrint(run->stint == 0 ? run->end : run->end - progress_)};
  const Duration ran =
      std::clamp(run->running + run->stage_out - lacking, Duration{}, run->running);
  stale_ += run->stint != 0 ? 1 : 0;
  const Period period{std::min(run->started + run->stage_in, now), now};
  runs_.erase(contract);
  return WorkEnded{contract, {Ending::kCancelled, 0, period, ran, {Cause::kCancelled}}};
}

Time Machine::next_end() {
  for (; stale_ > 0; --stale_, ends_.pop()) {
    const Run* run = find_in(runs_, ends_.top().contract);
    if (run != nullptr && run->stint == ends_.top().stint) {
      break;
    }
  }
  if (ends_.empty()) {
    return kNever;
  }
  const double lacking = ends_.top().progress - progress_;
  const double wait = lacking < 0.5 ? 0 : lacking / pace_;
  return wait < static_cast<double>(kForever.count()) ? updated_ + Duration{std::llrint(wait)}
                                                      : kNever;
}

WorkEnded Machine::finish(Time now) {
  const ContractId contract = ends_.top().contract;
  const auto entry = runs_.find(contract);
  const Run run = entry->second;
  ends_.pop();
  runs_.erase(entry);
  const Ending ending = run.cut == Cause::kNone ? Ending::kSucceeded : Ending::kFailed;
  const Period period{run.started + run.stage_in, now - run.stage_out};
  return {contract, {ending, 0, period, run.running, {run.cut}}};
}

Machine::Run Machine::plan(const Work& work, Duration length, Time now) const {
  const Duration needed = at_speed(length, listing_.speed);
  Run run{.started = now, .running = std::min(needed, work.limit)};
  run.cut = needed > work.limit ? work.limit_cause : Cause::kNone;
  if (work.brief) {
    run.stage_in = listing_.staging_time(work.brief->input);
    const Bytes both{work.brief->input.count + work.brief->output.count};
    run.stage_out = listing_.staging_time(both) - run.stage_in;
  }
  run.end = static_cast<double>((run.stage_in + run.running + run.stage_out).count());
  return run;
}

void Machine::advance(Time now) {
  if (runs_.empty()) {
    progress_ = 0;
  } else {
    progress_ += pace_ * static_cast<double>((now - updated_).count());
  }
  updated_ = now;
}

}  // namespace gridmarket::sims
