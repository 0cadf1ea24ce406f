#include "nodes/buying/collector.hpp"

#include <fmt/format.h>

#include "market/input_error.hpp"
#include "nodes/log.hpp"

namespace gridmarket::nodes {
namespace {

constexpr Duration kLongestPruningPeriod = 1h;

}  // namespace

Collector::Collector(NodeEnvironment& environment, JobBlobs& job_blobs, JobNotifier& notifier,
                     TellRole tell)
    : environment_(environment),
      job_blobs_(job_blobs),
      notifier_(notifier),
      tell_(std::move(tell)),
      inbox_(environment, job_blobs.store()) {}

void Collector::start() {
  for (const Attempt& attempt : inbox_.list()) {
    const auto task = environment_.records.task(attempt.task);
    const ResultFate fate = task ? fate_of(attempt, task->latest) : ResultFate::kVoid;
    if (fate == ResultFate::kCounted || fate == ResultFate::kLastCheckpoint) {
      set(attempt, {});
      pool_.run([this, attempt] { deliver(attempt); });
    } else if (fate == ResultFate::kCheckpoint) {
      set(attempt, {.in_use = true});
    } else {
      inbox_.discard(attempt);
    }
  }
  const NodeSettings& settings = environment_.settings;
  pool_.repeat(std::min({settings.keep_finished, settings.keep_ledger, kLongestPruningPeriod}),
               [this] { prune(); });
}

bool Collector::fetch(const TaskChanged& result) {
  const Attempt& attempt = result.attempt;
  const bool ends_task = result.execution.is_final();
  TaskOutput output = task_output_of(result.execution);
  output.files = ends_task ? output.files : 0;
  output.checkpoint = !ends_task && result.execution.checkpointed ? output.checkpoint : 0;
  std::vector<BlobId> blobs;
  for (const std::uint64_t number : {output.streams, output.files, output.checkpoint}) {
    if (number != 0) {
      blobs.push_back({result.seller, number});
    }
  }
  if (ends_task && blobs.empty()) {
    return false;
  }
  // A broker that has restarted asks again for what is here or on its way.
  if (const auto known = find(attempt); !known) {
    set(attempt, {.awaited = blobs});
    fetch_blobs(result, output, blobs);
  } else if (known->awaited.empty()) {
    // This comes after any work that is under way for it.
    pool_.run([this, attempt] { report(attempt, {}); });
  }
  return true;
}

void Collector::fetch_blobs(const TaskChanged& result, const TaskOutput& output,
                            std::vector<BlobId> rest) {
  if (rest.empty()) {
    pool_.run([=, this] {
      if (find(result.attempt)) {
        report(result.attempt, admit(result, output));
      }
    });
    return;
  }
  const BlobId blob = rest.back();
  rest.pop_back();
  job_blobs_.blob_transfer().fetch(blob, [=, this](const TransferStatus& status) {
    pool_.run([=, this] {
      if (!find(result.attempt)) {
        return;
      }
      if (status.state == TransferState::kComplete) {
        fetch_blobs(result, output, rest);
      } else {
        report(result.attempt, status);
      }
    });
  });
}

TransferStatus Collector::admit(const TaskChanged& result, TaskOutput output) try {
  const Attempt& attempt = result.attempt;
  if (result.execution.is_final()) {
    inbox_.admit(attempt, result.seller, output);
    set(attempt, {});
    return {};
  }
  if (result.execution.checkpointed && output.checkpoint == 0) {
    throw InputError("the checkpoint that it speaks of is not among them");
  }
  inbox_.save_logs(attempt.task, result.attempt_shown(), result.seller, output);
  job_blobs_.drop_fetched({result.seller, std::exchange(output.streams, 0)});
  if (output.checkpoint == 0) {
    discard(attempt);
    return {};
  }
  set(attempt, {.awaited = {{result.seller, output.checkpoint}}, .shown = result.attempt_shown()});
  inbox_.admit(attempt, result.seller, output);
  set(attempt, {.shown = result.attempt_shown()});
  return {};
} catch (const InputError& error) {
  return {TransferState::kInvalid, error.what()};
} catch (const std::exception& error) {
  return {TransferState::kDiskError, error.what()};
}

void Collector::report(const Attempt& attempt, TransferStatus status) {
  if (status.has_failed()) {
    log_warning(fmt::format("job {}: cannot fetch its outputs: {}",
                            fmt::underlying(attempt.task.job), status.reason));
    discard(attempt);
  }
  tell_(RoleKind::kBroker, TransferReport{{environment_.self, attempt}, std::move(status)});
}

void Collector::observe(const Fact& fact) {
  const auto* changed = std::get_if<TaskChanged>(&fact);
  if (changed == nullptr) {
    return;
  }
  const TaskId task = changed->attempt.task;
  const std::scoped_lock lock(mutex_);
  for (auto next = pending_.lower_bound({task}); next != pending_.end() && next->first.task == task;
       ++next) {
    const ResultFate fate = fate_of(next->first, *changed);
    PendingResult& result = next->second;
    const bool was_in_use = std::exchange(result.in_use, fate == ResultFate::kCheckpoint);
    if (fate == ResultFate::kCheckpoint || fate == ResultFate::kLastCheckpoint) {
      result.shown = 0;
    }
    if (fate == ResultFate::kCounted || fate == ResultFate::kLastCheckpoint) {
      pool_.run(std::bind_front(&Collector::deliver, this, next->first));
    } else if (fate == ResultFate::kVoid || (was_in_use && !result.in_use)) {
      pool_.run(std::bind_front(&Collector::discard, this, next->first));
    }
  }
}

void Collector::deliver(const Attempt& attempt) {
  const auto job = fmt::underlying(attempt.task.job);
  try {
    inbox_.deliver(attempt);
    if (const auto elsewhere = inbox_.set_aside_in(attempt.task.job)) {
      log_notice(fmt::format("job {}: its outputs are in {}", job, elsewhere->string()));
    }
    discard(attempt);
  } catch (const std::exception& error) {
    log_warning(fmt::format("job {}: cannot deliver its outputs: {}", job, error.what()));
    set(attempt, {.delivery_error = error.what()});
    notifier_.announce(attempt.task.job);
  }
}

/// A file that cannot be removed now goes when the node next starts.
void Collector::discard(const Attempt& attempt) {
  try {
    const PendingResult result = find(attempt).value_or(PendingResult{});
    for (const BlobId blob : result.awaited) {
      job_blobs_.drop_fetched(blob);
    }
    if (result.shown != 0) {
      remove(inbox_.logs_of(attempt.task, result.shown).continued_mark());
    }
    inbox_.discard(attempt);
  } catch (const std::system_error& error) {
    log_warning(error.what());
  }
  {
    const std::scoped_lock lock(mutex_);
    pending_.erase(attempt);
  }
  notifier_.announce(attempt.task.job);
}

std::optional<Collector::PendingResult> Collector::find(const Attempt& attempt) const {
  const std::scoped_lock lock(mutex_);
  const auto result = pending_.find(attempt);
  return result == pending_.end() ? std::nullopt : std::optional(result->second);
}

void Collector::set(const Attempt& attempt, PendingResult result) {
  const std::scoped_lock lock(mutex_);
  pending_[attempt] = std::move(result);
}

Deliveries Collector::deliveries(JobId job, std::optional<std::uint32_t> item) const {
  const std::scoped_lock lock(mutex_);
  Deliveries state;
  for (auto next = pending_.lower_bound({{job, item.value_or(0)}}); next != pending_.end();
       ++next) {
    const auto& [attempt, result] = *next;
    if (attempt.task.job != job || (item && attempt.task.item != item)) {
      break;
    }
    state.under_way = state.under_way || (!result.delivery_error && !result.in_use);
    state.error = state.error ? state.error : result.delivery_error;
  }
  return state;
}

void Collector::retry(JobId job) {
  const std::scoped_lock lock(mutex_);
  for (auto& [attempt, result] : pending_) {
    if (attempt.task.job == job && std::exchange(result.delivery_error, std::nullopt)) {
      pool_.run(std::bind_front(&Collector::deliver, this, attempt));
    }
  }
}

void Collector::prune() {
  // Whoever holds this may be waiting for a delivery on this thread.
  const std::unique_lock pruning(pruning_, std::try_to_lock);
  if (!pruning) {
    return;
  }
  const Time long_ago = environment_.clock.now() - environment_.settings.keep_finished;
  for (const JobId job : environment_.records.jobs_ended_before(long_ago)) {
    if (const Deliveries state = deliveries(job); !state.under_way && !state.error) {
      remove_all(inbox_.logs_of(job));
      environment_.records.forget_job(job);
      job_blobs_.drop_inputs(job);
    }
  }
  environment_.records.fold_payments_before(environment_.clock.now() -
                                            environment_.settings.keep_ledger);
}

}  // namespace gridmarket::nodes
