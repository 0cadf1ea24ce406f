#include "nodes/buying/input_gatherer.hpp"

#include <fmt/format.h>

#include "market/input_error.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::nodes {

void InputGatherer::observe(const Fact& fact) {
  const auto* waits = std::get_if<JobWaits>(&fact);
  if (waits == nullptr || waits->reason.cause != Cause::kAwaitsInputs) {
    return;
  }
  collector_.after_deliveries([this, job = waits->job] {
    pool_.run([this, job] {
      InputsGathered answer{job};
      try {
        gather(job);
      } catch (const std::exception& error) {
        answer.error = std::string("cannot copy its inputs: ") + error.what();
      }
      // After a restart the broker asks again.
      if (!closing_) {
        tell_(RoleKind::kBroker, std::move(answer));
      }
    });
  });
}

void InputGatherer::close() {
  closing_ = true;
  pool_.close();
}

void InputGatherer::gather(JobId job) const {
  const Submission submission = environment_.records.job(job).value().submission;
  const BlobId blob{environment_.self, command_spec_in(submission.spec).parent_outputs};
  if (job_blobs_.store().contains(blob)) {
    return;
  }
  std::vector<ParentOutputs> all;
  for (const JobId parent : submission.plan->inputs_from) {
    add_outputs_of(parent, all);
  }
  pack(blob, all);
  if (!job_blobs_.keeps_inputs(job)) {
    // It was cancelled meanwhile.
    job_blobs_.store().remove(blob);
  }
}

void InputGatherer::add_outputs_of(JobId parent, std::vector<ParentOutputs>& all) const {
  const std::string name = std::to_string(fmt::underlying(parent));
  const std::optional<StoredJob> job = environment_.records.job(parent);
  if (!job) {
    throw InputError(fmt::format("job {} has been pruned", name));
  }
  if (const auto error = collector_.deliveries(parent).error) {
    throw InputError(fmt::format("the outputs of job {} were not delivered: {}", name, *error));
  }
  const CommandSpec command = command_spec_in(job->submission.spec);
  environment_.records.each_task(parent, [&](const TaskChanged& task) {
    std::optional<DeliveryRecord> delivery = collector_.inbox().delivery_of(task.attempt.task);
    if (!delivery || delivery->attempt != task.attempt.number) {
      throw InputError(fmt::format("there is no record of where job {}'s outputs went", name));
    }
    const std::string item = std::to_string(command.number_of(task.attempt.task.item));
    all.push_back({parent, command.is_array() ? std::filesystem::path(name) / item : "",
                   std::move(*delivery)});
  });
}

void InputGatherer::pack(BlobId blob, const std::vector<ParentOutputs>& all) const {
  const std::filesystem::path empty = environment_.folder.scratch() / "empty";
  create_directories(empty);
  std::vector<ArchiveItem> items;
  const auto list_and_check = [&] {
    items.clear();
    for (const auto& [parent, place, delivery] : all) {
      for (const DeliveredFile& file : delivery.files) {
        if (!file.is_folder && !delivery.is_unchanged(file)) {
          throw InputError(fmt::format("'{}' has changed or gone since job {} delivered it",
                                       delivery.place_of(file).string(), fmt::underlying(parent)));
        }
        items.push_back({file.is_folder ? empty : delivery.place_of(file), place / file.name});
      }
    }
  };
  list_and_check();
  TemporaryFile archive(job_blobs_.store().file(blob));
  pack_archive(items, archive.descriptor(), {}, [this] {
    if (closing_) {
      throw std::runtime_error("the node is stopping");
    }
  });
  list_and_check();
  archive.publish();
}

}  // namespace gridmarket::nodes
