#include "nodes/selling/workshop.hpp"

#include <fmt/format.h>

#include "market/input_error.hpp"
#include "nodes/execution/endings.hpp"
#include "nodes/hosting/signing.hpp"
#include "nodes/selling/verdict.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kPackingThreads = 4;

}  // namespace

template <class Step>
void Workshop::relay(const ContractId& contract, Step step) {
  std::unique_lock lock(mutex_);
  const auto assignment = assignments_.find(contract);
  if (assignment == assignments_.end()) {
    return;
  }
  if (std::optional<Printed> printed = step(assignment->second.live)) {
    lock.unlock();
    asides_.send(contract.buyer, std::move(*printed));
  }
}

Workshop::Workshop(const Premises& premises, Depot& depot, const Asides& asides, TellRole tell)
    : premises_(premises),
      depot_(depot),
      asides_(asides),
      tell_(std::move(tell)),
      errands_(premises.clock, kPackingThreads),
      shelf_(premises, depot, errands_, premises.settings.rules.lease),
      stall_(premises,
             {.started = [this](const ContractId& contract) { on_start(contract); },
              .printed =
                  [this](const ContractId& contract, Stream stream, std::string_view bytes) {
                    relay(contract, [&](LiveOutput& live) { return live.add(stream, bytes); });
                  },
              .ended = [this](JobEnd end) { on_end(std::move(end)); }}) {
  remove_all(premises.folder.scratch() / "results");
  relist();
}

std::shared_ptr<const Listing> Workshop::relist() {
  auto fresh = std::make_shared<const Listing>(stall_.listing());
  check_listing_size(*fresh);
  const std::scoped_lock lock(mutex_);
  if (encode(fresh) == encode(listing_)) {
    return nullptr;
  }
  listing_ = fresh;
  return fresh;
}

std::shared_ptr<const Listing> Workshop::listing() const {
  const std::scoped_lock lock(mutex_);
  return listing_;
}

void Workshop::start(const Work& work) {
  {
    const std::scoped_lock lock(mutex_);
    assignments_[work.contract].limit_cause = work.limit_cause;
  }
  try {
    premises_.folder.check_room();
    Order order = order_for(work.contract.attempt.task, work.brief);
    const ParcelId inputs{work.contract.buyer, order.inputs};
    Job job = job_for(work, std::move(order));
    stage_in(std::move(job), inputs.number == 0 ? std::nullopt : std::optional(inputs));
  } catch (const std::runtime_error& error) {
    conclude(never_started(work.contract, error.what()));
  }
}

Job Workshop::job_for(const Work& work, Order order) {
  const auto terms = listing();
  Limits limits = premises_.settings.limits;
  limits.cores = work.cores;
  limits.memory = {terms->memory.count / std::max(terms->cores, 1) * work.cores};
  limits.time = std::min(work.limit, terms->time_limit);
  order.environment.push_back(fmt::format("GRIDMARKET_CORES={}", work.cores));
  return {.contract = work.contract,
          .command = std::move(order.command),
          .environment = std::move(order.environment),
          .limits = limits,
          .outputs = std::move(order.outputs),
          .results = results_of(work.contract),
          .devices = premises_.settings.instruments.devices_of(work.instruments),
          .live = limits.output};
}

std::filesystem::path Workshop::results_of(const ContractId& contract) const {
  const auto& [task, number] = contract.attempt;
  return premises_.folder.scratch() / fmt::format("results/{:x}.{}.{}.{}",
                                                  fmt::underlying(contract.buyer),
                                                  fmt::underlying(task.job), task.item, number);
}

void Workshop::stage_in(Job job, std::optional<ParcelId> inputs) {
  const ContractId contract = job.contract;
  job.inputs = inputs ? shelf_.folder_of(*inputs) : "";
  std::unique_lock lock(mutex_);
  assignments_.at(contract).inputs = inputs;
  assignments_.at(contract).unstarted = std::move(job);
  lock.unlock();
  if (!inputs || shelf_.borrow(*inputs, std::bind_front(&Workshop::launch, this, contract))) {
    launch(contract, std::nullopt);
    return;
  }
  // The inputs may have come already.
  lock.lock();
  if (const auto open = assignments_.find(contract);
      open != assignments_.end() && open->second.unstarted) {
    enter(contract, open->second, Headway::Phase::kFetching);
  }
}

void Workshop::launch(const ContractId& contract, const std::optional<std::string>& failure) {
  std::unique_lock lock(mutex_);
  const auto assignment = assignments_.find(contract);
  if (assignment == assignments_.end() || !assignment->second.unstarted) {
    return;
  }
  Job job = *std::exchange(assignment->second.unstarted, std::nullopt);
  if (failure) {
    lock.unlock();
    conclude(never_started(contract, "cannot fetch its inputs: " + *failure));
    return;
  }
  if (premises_.settings.backend == Backend::kSlurm) {
    enter(contract, assignment->second, Headway::Phase::kQueued);
  }
  // Under the lock, so that a stop finds the job either here or with the executor.
  stall_.executor().start(std::move(job));
}

void Workshop::on_start(const ContractId& contract) {
  const std::scoped_lock lock(mutex_);
  if (const auto open = assignments_.find(contract);
      open != assignments_.end() && open->second.phase) {
    enter(contract, open->second, Headway::Phase::kRunning);
  }
}

void Workshop::enter(const ContractId& contract, Assignment& assignment, Headway::Phase phase) {
  assignment.phase = phase;
  asides_.send(contract.buyer, Headway{contract.attempt, phase});
}

void Workshop::repeat_headway() {
  const std::scoped_lock lock(mutex_);
  for (auto& [contract, assignment] : assignments_) {
    if (assignment.phase) {
      enter(contract, assignment, *assignment.phase);
    }
  }
}

void Workshop::stop(const ContractId& contract) {
  std::unique_lock lock(mutex_);
  const auto assignment = assignments_.find(contract);
  const bool unstarted = assignment != assignments_.end() &&
                         std::exchange(assignment->second.unstarted, std::nullopt).has_value();
  lock.unlock();
  if (unstarted) {
    conclude({.contract = contract, .ending = JobEnding::stopped});
  } else {
    stall_.executor().stop(contract);
  }
}

void Workshop::abandon_all() {
  std::vector<ContractId> contracts;
  {
    const std::scoped_lock lock(mutex_);
    for (auto& [contract, assignment] : assignments_) {
      assignment.unwanted = true;
      contracts.push_back(contract);
    }
  }
  std::ranges::for_each(contracts, std::bind_front(&Workshop::stop, this));
}

void Workshop::on_end(JobEnd end) {
  if (!has_files(end)) {
    conclude(end);
    return;
  }
  errands_.run([this, end = std::move(end)] {
    conclude(end);
    remove_all(results_of(end.contract));
  });
}

void Workshop::conclude(const JobEnd& end) {
  const Time now = premises_.clock.now();
  Yield yield;
  std::optional<std::pair<Ending, Reason>> mishap;
  try {
    yield = pack_yield(end, depot_.store());
  } catch (const InputError& error) {
    mishap = {Ending::kFailed, because(Cause::kExitCode, error.at("its outputs").what())};
  } catch (const std::exception& error) {
    mishap = {Ending::kLost, because(Cause::kLost, error.what())};
  }

  std::unique_lock lock(mutex_);
  const Assignment assignment = std::move(assignments_.extract(end.contract).mapped());
  depot_.keep_yield(end.contract, yield);
  if (assignment.unwanted) {
    depot_.drop_yield(end.contract);
    yield = {};
  }
  lock.unlock();

  if (assignment.inputs) {
    shelf_.give_back(*assignment.inputs);
  }
  Execution execution = execution_of(end, assignment.limit_cause, now);
  execution.output = to_output(yield);
  if (mishap) {
    std::tie(execution.ending, execution.reason) = *mishap;
  }
  tell_(RoleKind::kResource, WorkEnded{end.contract, std::move(execution)});
}

void Workshop::observe(const Fact& fact) {
  if (const auto* closed = std::get_if<ContractClosed>(&fact)) {
    const std::scoped_lock lock(mutex_);
    if (const auto open = assignments_.find(closed->contract); open != assignments_.end()) {
      open->second.unwanted = true;
    }
  }
}

void Workshop::peek(Party buyer, const Peek& peek) {
  relay({buyer, peek.attempt}, [&](LiveOutput& live) { return live.peek(peek); });
}

void Workshop::close() {
  errands_.close();
  stall_.close();
}

}  // namespace gridmarket::nodes
