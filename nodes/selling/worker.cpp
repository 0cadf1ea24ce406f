#include "nodes/selling/worker.hpp"

#include <fmt/format.h>

#include "market/input_error.hpp"
#include "nodes/execution/endings.hpp"
#include "nodes/execution/input_feed.hpp"
#include "nodes/hosting/signing.hpp"
#include "nodes/selling/verdict.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::size_t kPackingThreads = 4;

}  // namespace

template <class Step>
void Worker::relay(const ContractId& contract, Step step) {
  std::unique_lock lock(mutex_);
  const auto entry = active_.find(contract);
  if (entry == active_.end()) {
    return;
  }
  if (std::optional<OutputReply> printed = step(entry->second.live)) {
    lock.unlock();
    host_messages_.send(contract.buyer, std::move(*printed));
  }
}

Worker::Worker(const NodeEnvironment& environment, JobBlobs& job_blobs,
               const HostMessages& host_messages, TellRole tell)
    : environment_(environment),
      job_blobs_(job_blobs),
      host_messages_(host_messages),
      tell_(std::move(tell)),
      pool_(kPackingThreads),
      cache_(environment, job_blobs, pool_, environment.settings.rules.lease),
      tree_cache_(environment, job_blobs),
      listing_builder_(
          environment,
          {.started = [this](const ContractId& contract) { on_start(contract); },
           .printed =
               [this](const ContractId& contract, Stream stream, std::string_view bytes) {
                 relay(contract, [&](LiveOutput& live) { return live.add(stream, bytes); });
               },
           .ended = [this](JobEnd end) { on_end(std::move(end)); },
           .queued = std::bind_front(&Worker::on_queued, this)}) {
  remove_all(environment.folder.scratch() / "results");
  relist();
}

std::shared_ptr<const Listing> Worker::relist() {
  auto fresh = std::make_shared<const Listing>(listing_builder_.listing());
  check_listing_size(*fresh);
  const std::scoped_lock lock(mutex_);
  if (encode(fresh) == encode(listing_)) {
    return nullptr;
  }
  listing_ = fresh;
  return fresh;
}

std::shared_ptr<const Listing> Worker::listing() const {
  const std::scoped_lock lock(mutex_);
  return listing_;
}

TaskState Worker::start(const Work& work) {
  {
    const std::scoped_lock lock(mutex_);
    active_[work.contract].limit_cause = work.limit_cause;
  }
  try {
    environment_.folder.check_room();
    CommandSpec command_spec = command_spec_for(work.contract.attempt.task, work.spec);
    const auto& [buyer, attempt] = work.contract;
    const std::uint32_t former = or_blank(work.spec).resumes_from;
    std::vector<BlobId> inputs;
    for (const std::uint64_t number : command_spec.input_blobs(attempt.task.item)) {
      inputs.push_back({buyer, number});
    }
    const BlobId checkpoint{buyer, former != 0 && !command_spec.checkpoint.empty()
                                       ? checkpoint_blob_of({attempt.task, former})
                                       : 0};
    command_spec.check_trees();
    const std::vector<SharedTree> trees = std::move(command_spec.trees);
    return stage_in(job_for(work, std::move(command_spec)), std::move(inputs), checkpoint, trees);
  } catch (const std::exception& error) {
    conclude(never_started(work.contract, error.what()));
    return TaskState::kActive;
  }
}

Job Worker::job_for(const Work& work, CommandSpec command_spec) {
  const auto terms = listing();
  if (command_spec.sandbox.network && !terms->allows_network(work.contract.buyer)) {
    throw std::runtime_error("the seller does not let this buyer's jobs use the network");
  }
  Limits limits = environment_.settings.limits;
  limits.cores = work.cores;
  limits.memory = {terms->memory.count / std::max(terms->cores, 1) * work.cores};
  limits.time = std::min(work.limit, terms->time_limit);
  limits.grace = work.grace;
  limits = listing_builder_.executor().fit(limits, work.cores_asked, or_blank(work.spec).memory);
  command_spec.environment.push_back(fmt::format("GRIDMARKET_CORES={}", limits.cores));
  command_spec.sandbox.devices = environment_.settings.instruments.devices_of(work.instruments);
  const auto ask_for_input = [this, contract = work.contract](std::uint64_t offset) {
    host_messages_.send(contract.buyer, InputWanted{contract.attempt, offset});
  };
  return {.contract = work.contract,
          .command = std::move(command_spec.command),
          .environment = std::move(command_spec.environment),
          .limits = limits,
          .outputs = std::move(command_spec.outputs),
          .results = results_of(work.contract),
          .sandbox = std::move(command_spec.sandbox),
          .live = limits.output,
          .input = command_spec.input,
          .feed = is_streamed(command_spec.input) ? std::make_shared<InputFeed>(ask_for_input)
                                                  : nullptr,
          .open_ended = work.open_ended,
          .checkpoint = work.checkpoints ? std::move(command_spec.checkpoint) : "",
          // A cluster's scheduler has its own priorities.
          .low_priority =
              environment_.settings.backend.runs_here && !terms->free_to(work.contract.buyer),
          .folders = std::move(command_spec.folders),
          .gpus = or_blank(work.spec).gpus};
}

std::filesystem::path Worker::results_of(const ContractId& contract) const {
  const auto& [task, number] = contract.attempt;
  return environment_.folder.scratch() / fmt::format("results/{:x}.{}.{}.{}",
                                                     fmt::underlying(contract.buyer),
                                                     fmt::underlying(task.job), task.item, number);
}

/// A checkpoint whose number is 0 is not needed.
TaskState Worker::stage_in(Job job, std::vector<BlobId> blobs, BlobId checkpoint,
                           const std::vector<SharedTree>& trees) {
  const ContractId contract = job.contract;
  for (const BlobId blob : blobs) {
    job.inputs.push_back(cache_.folder_of(blob));
  }
  if (checkpoint.number != 0) {
    job.resumes_from = cache_.folder_of(checkpoint);
    blobs.push_back(checkpoint);
  }
  for (const SharedTree& tree : trees) {
    job.sandbox.mounts.push_back({.place = tree.place});
    if (!tree.link.empty()) {
      job.links.push_back({tree.link, tree.place});
    }
  }
  std::unique_lock lock(mutex_);
  ActiveWork& entry = active_.at(contract);
  entry.feed = job.feed;
  entry.unstarted = std::move(job);
  for (const BlobId blob : blobs) {
    entry.borrowed.push_back(blob);
    entry.awaited +=
        cache_.borrow(blob, std::bind_front(&Worker::on_inputs, this, contract)) ? 0 : 1;
  }
  for (const SharedTree& tree : trees) {
    const TreeKey& key = entry.trees.emplace_back(contract.buyer, tree.hash);
    const auto listener = std::bind_front(&Worker::on_inputs, this, contract);
    entry.awaited += tree_cache_.borrow(key, contract.attempt.task.job, listener) ? 0 : 1;
  }
  const bool fetches = entry.awaited > 0;
  const bool queues = listing_builder_.executor().has_queue();
  entry.delayed = fetches || queues;
  lock.unlock();
  if (fetches) {
    return TaskState::kStageIn;
  }
  launch(contract);
  return queues ? TaskState::kPending : TaskState::kActive;
}

void Worker::on_inputs(const ContractId& contract, const TransferStatus& status) {
  if (status.state != TransferState::kComplete) {
    tell_(RoleKind::kResource, TransferReport{contract, status});
    return;
  }
  std::unique_lock lock(mutex_);
  if (const auto open = active_.find(contract);
      open != active_.end() && --open->second.awaited == 0) {
    lock.unlock();
    launch(contract);
  }
}

void Worker::launch(const ContractId& contract) try {
  // Under the lock, so that a stop finds the job either here or with the executor.
  const std::scoped_lock lock(mutex_);
  if (const auto open = active_.find(contract); open != active_.end() && open->second.unstarted) {
    for (std::size_t place = 0; const TreeKey& key : open->second.trees) {
      open->second.unstarted->sandbox.mounts[place++].source = tree_cache_.root_of(key);
    }
    listing_builder_.executor().start(*std::exchange(open->second.unstarted, std::nullopt));
  }
} catch (const std::exception& error) {
  conclude(never_started(contract, error.what()));
}

void Worker::on_queued(const ContractId& contract, const std::string& reason) {
  tell_(RoleKind::kResource,
        WorkProgress{contract, TaskState::kPending, because(Cause::kBusy, reason)});
}

void Worker::on_start(const ContractId& contract) {
  const std::scoped_lock lock(mutex_);
  if (const auto open = active_.find(contract); open != active_.end() && open->second.delayed) {
    tell_(RoleKind::kResource, WorkProgress{contract});
  }
}

void Worker::repeat_input_requests() {
  std::vector<std::pair<Party, InputWanted>> requests;
  std::unique_lock lock(mutex_);
  for (auto& [contract, entry] : active_) {
    if (const auto offset = entry.feed ? entry.feed->awaited() : std::nullopt) {
      requests.emplace_back(contract.buyer, InputWanted{contract.attempt, *offset});
    }
  }
  // This node may be the buyer, and answer at once.
  lock.unlock();
  for (const auto& [buyer, wanted] : requests) {
    host_messages_.send(buyer, wanted);
  }
}

void Worker::stop(const ContractId& contract) {
  std::unique_lock lock(mutex_);
  const auto entry = active_.find(contract);
  const bool unstarted =
      entry != active_.end() && std::exchange(entry->second.unstarted, std::nullopt).has_value();
  lock.unlock();
  if (unstarted) {
    conclude({.contract = contract, .ending = JobEnding::stopped});
  } else {
    listing_builder_.executor().stop(contract);
  }
}

void Worker::abandon_all() {
  std::vector<ContractId> contracts;
  {
    const std::scoped_lock lock(mutex_);
    for (auto& [contract, entry] : active_) {
      entry.unwanted = true;
      contracts.push_back(contract);
    }
  }
  std::ranges::for_each(contracts, std::bind_front(&Worker::stop, this));
}

void Worker::on_end(JobEnd end) {
  if (!has_files(end)) {
    conclude(end);
    return;
  }
  pool_.run([this, end = std::move(end)] {
    conclude(end);
    remove_all(results_of(end.contract));
  });
}

void Worker::conclude(const JobEnd& end) {
  const Time now = environment_.clock.now();
  TaskOutput task_output;
  std::optional<std::pair<Ending, Reason>> packing_failure;
  try {
    task_output = pack_task_output(end, job_blobs_.store());
  } catch (const InputError& error) {
    packing_failure = {
        Ending::kFailed,
        because(Cause::kExitCode,
                error.at(end.checkpoint.empty() ? "its outputs" : "its checkpoint").what())};
  } catch (const std::exception& error) {
    packing_failure = {Ending::kLost, because(Cause::kLost, error.what())};
  }

  std::unique_lock lock(mutex_);
  const ActiveWork entry = std::move(active_.extract(end.contract).mapped());
  job_blobs_.keep_task_output(end.contract, task_output);
  if (entry.unwanted) {
    job_blobs_.drop_task_output(end.contract);
    task_output = {};
  }
  lock.unlock();

  for (const BlobId blob : entry.borrowed) {
    cache_.give_back(blob);
  }
  for (const TreeKey& key : entry.trees) {
    tree_cache_.give_back(key);
  }
  Execution execution = execution_of(end, entry.limit_cause, now);
  if (execution.is_final() && end.ran > Duration{} && !entry.unwanted) {
    task_output.used = end.used;
  }
  execution.output = to_output(task_output);
  if (packing_failure) {
    std::tie(execution.ending, execution.reason) = *packing_failure;
    execution.checkpointed = false;
  }
  tell_(RoleKind::kResource, WorkEnded{end.contract, std::move(execution)});
}

void Worker::observe(const Fact& fact) {
  if (const auto* closed = std::get_if<ContractClosed>(&fact)) {
    const std::scoped_lock lock(mutex_);
    if (const auto open = active_.find(closed->contract); open != active_.end()) {
      open->second.unwanted = true;
    }
  }
}

void Worker::request_output(Party buyer, const OutputRequest& request) {
  relay({buyer, request.attempt}, [&](LiveOutput& live) { return live.request(request); });
}

void Worker::give_input(Party buyer, const InputPiece& piece) {
  const std::scoped_lock lock(mutex_);
  const auto open = active_.find({buyer, piece.attempt});
  if (open != active_.end() && open->second.feed && open->second.feed->awaited() == piece.offset) {
    open->second.feed->give(piece.bytes);
  }
}

void Worker::close() {
  tree_cache_.close();
  pool_.close();
  listing_builder_.close();
}

}  // namespace gridmarket::nodes
