#include "sims/engine/recorder.hpp"

#include <algorithm>

namespace gridmarket::sims {
namespace {

constexpr std::size_t kTasksPerProgressReport = 4096;

}  // namespace

Recorder::Recorder(const Scenario& scenario, const RunOptions& options)
    : options_(options),
      counts_waste_(!scenario.faults && !scenario.check),
      sellers_(scenario),
      tasks_(scenario.tasks.size()),
      last_resource_(Scenario::resource_party(scenario.resources.size() - 1)) {
  results_.tasks.reserve(tasks_);
  for (const ReservationSpec& spec : scenario.reservations) {
    reservations_[spec.request.id] = results_.reservations.size();
    open_reservations_.insert(spec.request.id);
    results_.reservations.push_back({spec.request.id});
  }
}

void Recorder::log_steps(const Fact& fact, Time now) {
  const auto log = [&](TaskId first, std::uint32_t count, TaskState state, Party resource) {
    const auto place = static_cast<std::uint32_t>(Scenario::place_of(first));
    for (std::uint32_t item = 0; item < count; ++item) {
      results_.steps.push_back({now, place + item, state, resource});
    }
  };
  if (const auto* task = std::get_if<TaskChanged>(&fact)) {
    log(task->attempt.task, task->count, task->state, task->seller);
  } else if (const auto* job = std::get_if<Submitted>(&fact)) {
    log({job->submission.job}, job->submission.count, TaskState::kReady, kNobody);
  }
}

void Recorder::note(const Fact& fact, Address role, Time now) {
  if (options_.keep_steps) {
    log_steps(fact, now);
  }
  if (const auto* task = std::get_if<TaskChanged>(&fact)) {
    if (task->outcome != Outcome::kOpen) {
      last_change_ = now;
      sellers_.note(*task);
      end(*task);
    }
  } else if (const auto* decided = std::get_if<Decided>(&fact)) {
    ++results_.decisions;
    results_.state_age += decided->age;
  } else if (const auto* paid = std::get_if<Paid>(&fact);
             paid != nullptr && paid->from == role.party) {
    results_.revenue += role.role == RoleKind::kBroker ? paid->amount : Money{};
    sellers_.note(*paid, role.role);
    if (options_.keep_payments) {
      results_.payments.push_back(
          {now, paid->from, paid->to, paid->amount,
           JobId{static_cast<std::uint32_t>(paid->task.job) + paid->task.item}});
    }
  } else if (const auto* attempt = std::get_if<HandedBack>(&fact)) {
    sellers_.note(*attempt);
    if (counts_waste_ && !attempt->checkpointed) {
      results_.fault_impact.wasted_work += attempt->cores * attempt->ran;
    }
  } else if (const auto* bid = std::get_if<BidChanged>(&fact)) {
    results_.bids[bid->job] = bid->bid;
  } else if (const auto* changed = std::get_if<ReservationChanged>(&fact)) {
    note(*changed->reservation);
  } else if (const auto* priced = std::get_if<Priced>(&fact)) {
    sellers_.note(*priced, role.party, now);
    if (options_.keep_prices && role.party <= last_resource_) {
      results_.prices.push_back({std::max(now, Time{}), role.party, priced->load, priced->price});
    }
  }
}

void Recorder::note(const Reservation& reservation) {
  const std::size_t* place = find_in(reservations_, reservation.id);
  if (place == nullptr) {
    return;
  }
  results_.reservations[*place] = reservation;
  const auto holds = [](const ReservedPart& part) { return part.hold > Money{}; };
  if (!reservation.open() && std::ranges::none_of(reservation.parts, holds)) {
    open_reservations_.erase(reservation.id);
  }
}

void Recorder::end(const TaskChanged& task) {
  const std::size_t first = Scenario::place_of(task.attempt.task);
  // Growing the table only as tasks end keeps the rows being filled in the cache.
  results_.tasks.resize(std::max(results_.tasks.size(), first + task.count));
  for (std::size_t place = first; place < first + task.count; ++place) {
    // Constructing over the blank row, which owns nothing, saves reading it from memory.
    std::construct_at(&results_.tasks[place],
                      TaskResult{task.outcome, task.attempts, task.seller, task.execution.period,
                                 task.price, task.cost, task.reservation, task.execution.reason});
    if (++ended_ % kTasksPerProgressReport == 0 && options_.progress) {
      options_.progress(ended_);
    }
  }
}

}  // namespace gridmarket::sims
