#include "nodes/buying/result_inbox.hpp"

#include <set>

#include <fmt/format.h>

#include <cstdio>

#include "nodes/jobs/placeholders.hpp"
#include "nodes/system/files.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::string_view kStreamsPart = "streams";
constexpr std::string_view kFilesPart = "files";
constexpr std::string_view kCheckpointPart = "checkpoint";
/// Among a job's logs, a link to the folder that its outputs were set aside in.
constexpr std::string_view kAsideLink = "aside";
/// Among a task's logs, its DeliveryRecord.
constexpr std::string_view kDeliveryFile = "delivered";

}  // namespace

std::filesystem::path outputs_folder(const std::filesystem::path& origin, JobId job) {
  return origin / fmt::format("gridmarket-{}", fmt::underlying(job));
}

std::filesystem::path checkpoint_folder(const std::filesystem::path& origin, JobId job) {
  return outputs_folder(origin, job) += "-checkpoint";
}

ResultInbox::ResultInbox(const NodeEnvironment& environment, const BlobStore& store)
    : environment_(environment), store_(store) {
  if (create_directory(environment.folder.inbox())) {
    sync_path(environment.folder.path());
  }
}

std::set<Attempt> ResultInbox::list() const {
  std::set<Attempt> attempts;
  for (const auto& entry : std::filesystem::directory_iterator(environment_.folder.inbox())) {
    unsigned job = 0;
    unsigned item = 0;
    unsigned number = 0;
    if (std::sscanf(entry.path().filename().c_str(), "%u.%u.%u.", &job, &item, &number) == 3) {
      attempts.insert({{JobId{job}, item}, number});
    }
  }
  return attempts;
}

void ResultInbox::admit(const Attempt& attempt, Party seller, const TaskOutput& task_output) const {
  discard(attempt);
  for (const auto& [number, part] : {std::pair{task_output.streams, kStreamsPart},
                                     {task_output.files, kFilesPart},
                                     {task_output.checkpoint, kCheckpointPart}}) {
    if (number == 0) {
      continue;
    }
    const std::filesystem::path blob = store_.file({seller, number});
    if (seller == environment_.self) {
      // As the seller, this node keeps the blob until the contract closes.
      create_hard_link(blob, archive(attempt, part));
    } else {
      check_archive(blob, destination_of(attempt.task, part));
      rename(blob, archive(attempt, part));
    }
  }
  if (task_output.checkpoint != 0) {
    // The next attempt's seller fetches it from the store.
    create_hard_link(archive(attempt, kCheckpointPart),
                     store_.file({environment_.self, checkpoint_blob_of(attempt)}));
    sync_path(store_.folder());
  }
  sync_path(environment_.folder.inbox());
}

void ResultInbox::save_logs(TaskId task, std::uint32_t shown, Party seller,
                            const TaskOutput& task_output) const {
  const AttemptLogs logs = logs_of(task, shown);
  remove_all(logs.folder);
  create_directories(logs.folder);
  if (task_output.streams != 0) {
    Unpacking how = destination_of(task, kStreamsPart);
    how.folder = logs.folder;
    store_.unpack({seller, task_output.streams}, how);
  }
  const auto save = [](const std::filesystem::path& path, std::string_view text) {
    TemporaryFile file(path);
    write_whole(file.descriptor(), text);
    file.publish();
  };
  for (const auto& [name, text] : {std::pair{"out", &task_output.out}, {"err", &task_output.err}}) {
    if (!text->empty()) {
      save(logs.folder / name, *text);
    }
  }
  if (task_output.checkpoint != 0) {
    save(logs.continued_mark(), "");
  }
}

void ResultInbox::deliver(const Attempt& attempt) const {
  consume_archive(archive(attempt, kStreamsPart), destination_of(attempt.task, kStreamsPart));
  if (const auto checkpoint = archive(attempt, kCheckpointPart); exists(checkpoint)) {
    consume_archive(checkpoint, destination_of(attempt.task, kCheckpointPart));
  }
  const std::filesystem::path files = archive(attempt, kFilesPart);
  const Unpacking how = destination_of(attempt.task, kFilesPart);
  // An item that is run again must not end up with the files of both runs.
  if (const auto former = how.aside || !exists(files) ? std::nullopt : delivery_of(attempt.task);
      former && former->attempt != attempt.number) {
    former->remove_files();
    remove(logs_of(attempt.task) / kDeliveryFile);
  }
  consume_archive(files, how, [&](const std::filesystem::path& folder) {
    DeliveryRecord::of(attempt.number, folder, names_in_archive(files, how))
        .write(logs_of(attempt.task) / kDeliveryFile);
    if (how.aside && !equivalent(folder, how.folder)) {
      const std::filesystem::path logs = logs_of(attempt.task.job);
      remove(logs / kAsideLink);
      create_symlink(folder, logs / kAsideLink);
      sync_path(logs);
      sync_path(logs.parent_path());
    }
  });
}

std::optional<std::filesystem::path> ResultInbox::set_aside_in(JobId job) const {
  const std::filesystem::path link = logs_of(job) / kAsideLink;
  return is_symlink(link) ? std::optional(read_symlink(link)) : std::nullopt;
}

Unpacking ResultInbox::destination_of(TaskId task, std::string_view part) const {
  if (part == kStreamsPart) {
    return {
        .folder = logs_of(task), .only = std::vector<std::string>{"out", "err"}, .is_result = true};
  }
  const StoredJob job = environment_.records.job(task.job).value();
  const CommandSpec command = command_spec_in(job.submission.spec);
  const Placeholders placeholders(command);
  if (part == kCheckpointPart) {
    const std::filesystem::path folder = checkpoint_folder(job.origin, task.job);
    const bool marked = placeholders.appear_in(command.checkpoint);
    return {.folder =
                command.is_array() ? folder / std::to_string(command.number_of(task.item)) : folder,
            .only = marked ? std::nullopt : std::optional(std::vector{command.checkpoint}),
            .is_result = true,
            .keeps_links = true};
  }
  const auto apart = outputs_folder(job.origin, task.job);
  const auto succeeded = [&] {
    const auto stored = environment_.records.task(task);
    return stored && stored->latest.state == TaskState::kDone;
  };
  if (!command.is_array()) {
    return {.folder = job.origin,
            .unchanged_since = last_expected_change(job, command),
            .aside = apart,
            .always_aside = !succeeded(),
            .only = command.outputs,
            .is_result = true};
  }
  // The folder is the item's alone, so names that depend on the item need no list.
  const bool marked = std::ranges::any_of(
      command.outputs, [&](const std::string& output) { return placeholders.appear_in(output); });
  // Half a result must not replace a whole one from an earlier job.
  const bool flat = or_blank(job.submission.plan).flat_outputs && succeeded();
  return {.folder = (flat ? std::filesystem::path(job.origin) : apart) /
                    std::to_string(command.number_of(task.item)),
          .only = marked ? std::nullopt : std::optional(command.outputs),
          .is_result = true};
}

/// A job may replace an output file that one of its parents has delivered since its submission.
Time ResultInbox::last_expected_change(const StoredJob& job, const CommandSpec& command) const {
  std::set<std::filesystem::path> from_parents;
  for (const JobId parent : or_blank(job.submission.plan).after) {
    const DeliveryRecord record = delivery_of({parent}).value_or(DeliveryRecord{});
    for (const DeliveredFile& file : record.files) {
      if (!file.is_folder && record.is_unchanged(file)) {
        from_parents.insert(record.place_of(file).lexically_normal());
      }
    }
  }
  Time last = command.outputs_changed;
  if (from_parents.empty()) {
    return last;
  }
  for (const std::string& output : command.outputs) {
    const auto path = (std::filesystem::path(job.origin) / output).lexically_normal();
    const Time changed = latest_change(path);
    if (changed > command.outputs_changed && !from_parents.contains(path)) {
      return command.outputs_changed;
    }
    last = std::max(last, changed);
  }
  return last;
}

std::optional<DeliveryRecord> ResultInbox::delivery_of(TaskId task) const {
  return DeliveryRecord::read(logs_of(task) / kDeliveryFile);
}

void ResultInbox::retire_logs(const TaskChanged& task) const {
  const TaskId id = task.attempt.task;
  for (std::uint32_t shown = 1; task.saved.checkpoint != 0 && shown <= task.attempts; ++shown) {
    remove(logs_of(id, shown).continued_mark());
  }
  remove(logs_of(id.job) / kAsideLink);
  const TaskOutput output = task_output_of(task.execution);
  const AttemptLogs earlier = logs_of(id, task.attempt_shown());
  if (!task.execution.is_final() || exists(earlier.folder)) {
    return;
  }
  save_logs(id, task.attempt_shown(), task.seller, {.out = output.out, .err = output.err});
  for (const char* stream : {"out", "err"}) {
    if (exists(logs_of(id) / stream)) {
      rename(logs_of(id) / stream, earlier.folder / stream);
    }
  }
}

void ResultInbox::discard(const Attempt& attempt) const {
  remove(archive(attempt, kStreamsPart));
  remove(archive(attempt, kFilesPart));
  remove(archive(attempt, kCheckpointPart));
  store_.remove({environment_.self, checkpoint_blob_of(attempt)});
}

std::filesystem::path ResultInbox::logs_of(JobId job) const {
  return environment_.folder.logs() / std::to_string(fmt::underlying(job));
}

std::filesystem::path ResultInbox::logs_of(TaskId task) const {
  return logs_of(task.job) / std::to_string(task.item);
}

AttemptLogs ResultInbox::logs_of(TaskId task, std::uint32_t shown) const {
  return {logs_of(task) / fmt::format("attempt-{}", shown)};
}

std::filesystem::path ResultInbox::archive(const Attempt& attempt, std::string_view part) const {
  return environment_.folder.inbox() / fmt::format("{}.{}.{}.{}", fmt::underlying(attempt.task.job),
                                                   attempt.task.item, attempt.number, part);
}

}  // namespace gridmarket::nodes
