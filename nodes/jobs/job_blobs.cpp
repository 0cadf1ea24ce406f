#include "nodes/jobs/job_blobs.hpp"

namespace gridmarket::nodes {

JobBlobs::JobBlobs(NodeEnvironment& environment)
    : store_(environment.folder.blobs(), environment.self) {
  blob_transfer_.emplace(
      environment.network, store_,
      BlobTransferSettings{.may_fetch = std::bind_front(&JobBlobs::may_fetch, this)});
}

void JobBlobs::observe(const Fact& fact) {
  if (const auto* ended = std::get_if<ContractEnded>(&fact)) {
    keep_task_output(ended->contract, task_output_of(ended->execution));
    return;
  }
  if (const auto* closed = std::get_if<ContractClosed>(&fact)) {
    drop_task_output(closed->contract);
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (const auto* submitted = std::get_if<Submitted>(&fact)) {
    keep_inputs(submitted->submission);
  } else if (const auto* reopened = std::get_if<JobReopened>(&fact)) {
    keep_inputs(reopened->submission);
  } else if (const auto* task = std::get_if<TaskChanged>(&fact)) {
    if (const auto job = inputs_.find(task->attempt.task.job); job != inputs_.end()) {
      for (const std::uint64_t blob : job->second.blobs.input_blobs(task->attempt.task.item)) {
        readers_[blob].insert(task->seller);
      }
      for (const SharedTree& tree : job->second.blobs.trees) {
        tree_readers_.allow(tree.hash, job->first, task->seller);
      }
    }
    if (task->saved.checkpoint != 0) {
      follow_checkpoint(*task);
    }
  } else if (const auto* finished = std::get_if<JobEnded>(&fact)) {
    end_job(finished->job, finished->failed());
  }
}

void JobBlobs::recall_failed(const Submission& job) {
  if (or_blank(job.plan).keep_inputs) {
    const std::scoped_lock lock(mutex_);
    keep_inputs(job);
  }
}

bool JobBlobs::keeps_inputs(JobId job) const {
  const std::scoped_lock lock(mutex_);
  return inputs_.contains(job);
}

std::set<ContentHash> JobBlobs::trees_in_use() const {
  const std::scoped_lock lock(mutex_);
  std::set<ContentHash> trees;
  for (const auto& [job, inputs] : inputs_) {
    for (const SharedTree& tree : inputs.blobs.trees) {
      trees.insert(tree.hash);
    }
  }
  return trees;
}

void JobBlobs::drop_inputs(JobId job) {
  const std::scoped_lock lock(mutex_);
  end_job(job, false);
}

std::vector<std::uint64_t> JobBlobs::JobInputs::all_blobs() const {
  std::vector<std::uint64_t> all = blobs.input_blobs(0);
  for (std::uint32_t item = 1; item < items && blobs.item_inputs != 0; ++item) {
    all.push_back(blobs.item_blob(item));
  }
  return all;
}

void JobBlobs::keep_inputs(const Submission& job) {
  const CommandSpec command = command_spec_in(job.spec);
  JobInputs inputs{{.inputs = command.inputs,
                    .item_inputs = command.item_inputs,
                    .parent_outputs = command.parent_outputs,
                    .trees = command.trees},
                   job.count,
                   or_blank(job.plan).keep_inputs};
  const std::vector<std::uint64_t> blobs = inputs.all_blobs();
  for (const std::uint64_t blob : blobs) {
    readers_.try_emplace(blob);
  }
  if (command.has_inputs()) {
    inputs_[job.job] = std::move(inputs);
  }
}

void JobBlobs::end_job(JobId job, bool failed) {
  const auto inputs = inputs_.find(job);
  if (inputs == inputs_.end()) {
    return;
  }
  const bool stay = failed && inputs->second.outlast_failure;
  for (const std::uint64_t blob : inputs->second.all_blobs()) {
    stay ? readers_[blob].clear() : discard(blob);
  }
  for (const SharedTree& tree : inputs->second.blobs.trees) {
    tree_readers_.end_job(tree.hash, job);
  }
  if (!stay) {
    inputs_.erase(inputs);
  }
}

void JobBlobs::keep_task_output(const ContractId& contract, const TaskOutput& task_output) {
  const std::scoped_lock lock(mutex_);
  for (const std::uint64_t blob :
       {task_output.streams, task_output.files, task_output.checkpoint}) {
    if (blob != 0 && readers_[blob].insert(contract.buyer).second) {
      task_outputs_.emplace(contract, blob);
    }
  }
}

void JobBlobs::drop_task_output(const ContractId& contract) {
  const std::scoped_lock lock(mutex_);
  while (const auto task_output = task_outputs_.extract(contract)) {
    discard(task_output.mapped());
  }
}

void JobBlobs::drop_fetched(BlobId blob) {
  if (blob.owner != store_.self()) {
    blob_transfer().cancel(blob);
    store_.remove(blob);
  }
}

void JobBlobs::sweep() {
  const std::scoped_lock lock(mutex_);
  for (const BlobId blob : store_.list()) {
    if (blob.owner != store_.self() || !readers_.contains(blob.number)) {
      store_.remove(blob);
    }
  }
}

/// Lets the task's seller fetch its last checkpoint. The result inbox makes and removes the blob.
void JobBlobs::follow_checkpoint(const TaskChanged& task) {
  const TaskId id = task.attempt.task;
  const std::uint64_t blob = checkpoint_blob_of({id, task.saved.checkpoint});
  if (const std::uint64_t former = std::exchange(checkpoints_[id], blob); former != blob) {
    readers_.erase(former);
  }
  readers_[blob].insert(task.seller);
  if (task.outcome != Outcome::kOpen) {
    readers_.erase(blob);
    checkpoints_.erase(id);
  }
}

bool JobBlobs::may_fetch(Party party, BlobId blob) const {
  const std::scoped_lock lock(mutex_);
  if (blob.is_content()) {
    return tree_readers_.may_fetch(party, blob.number);
  }
  const auto readers = readers_.find(blob.number);
  return readers != readers_.end() && readers->second.contains(party);
}

void JobBlobs::discard(std::uint64_t blob) {
  readers_.erase(blob);
  removals_.run([this, blob] { store_.remove({store_.self(), blob}); });
}

}  // namespace gridmarket::nodes
