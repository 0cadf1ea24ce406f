// Checks a new job, copies its inputs, and hands it to the broker.
#include <fmt/format.h>

#include <thread>

#include "nodes/control/job_requests.hpp"
#include "nodes/handlers/checks.hpp"
#include "nodes/handlers/handlers.hpp"
#include "nodes/handlers/job_view.hpp"
#include "nodes/jobs/placeholders.hpp"
#include "nodes/sharing/job_trees.hpp"
#include "nodes/staging/wildcards.hpp"
#include "nodes/system/temporary_folder.hpp"

namespace gridmarket::nodes {
namespace {

void confine(std::string& path, std::string_view option) try {
  path = confined(path).string();
  if (path.empty()) {
    throw InputError("name a file or folder inside the job's folder, not that folder itself");
  }
} catch (const InputError& error) {
  throw error.at(option);
}

void check_command_spec(CommandSpec& command_spec) {
  for (std::string& output : command_spec.outputs) {
    confine(output, "--output");
    command_spec.has_wildcards |= has_wildcard(output);
  }
  for (std::string& folder : command_spec.folders) {
    confine(folder, "folders");
  }
  if (!command_spec.checkpoint.empty()) {
    confine(command_spec.checkpoint, "--checkpoint");
  }
  if (to_payload(command_spec).size() > kLargestCommandSpec) {
    throw InputError(fmt::format("the command and its variables take over {} KiB; use --input",
                                 kLargestCommandSpec >> 10));
  }
}

/// Fills in each item that has a line, so that a mistake is found here and not by a seller.
void check_items(const SubmitRequest& request) {
  const CommandSpec& command = request.command_spec;
  const Placeholders placeholders(command);
  CommandSpec trial = command;
  placeholders.fill(trial, placeholders.item(command.first, ""));
  std::vector<std::string> paths = command.outputs;
  paths.insert(paths.end(), command.folders.begin(), command.folders.end());
  paths.push_back(command.checkpoint);
  std::erase_if(paths, [&](const std::string& path) { return !placeholders.appear_in(path); });
  const auto& lines = request.submission.lines;
  for (std::uint32_t item = 0; lines && !paths.empty() && item < lines->size(); ++item) {
    const ItemText text = placeholders.item(command.number_of(item), (*lines)[item]);
    for (const std::string& path : paths) {
      std::string filled = placeholders.filled(path, text);
      confine(filled, fmt::format("item {}: {}", command.number_of(item), path));
    }
  }
}

/// The job that `id` names, if another can wait for it.
JobView parent_named(const Node& node, const std::string& id, std::string_view option) try {
  JobView parent(node, id);
  if (parent.command_spec().is_array() && parent.item()) {
    throw InputError(fmt::format("a job waits for a whole array, as in {} {}", option,
                                 fmt::underlying(parent.id())));
  }
  const Submission& job = parent.stored().submission;
  if (!job.plan && node.environment.records.tally(job).done != job.count) {
    throw InputError(fmt::format(
        "job {} is from an earlier version, and can be a parent only once it has succeeded", id));
  }
  return parent;
} catch (const InputError& error) {
  throw error.at(option);
}

void add_parents(const Node& node, SubmitRequest& request) {
  std::set<JobId> sources;
  for (const std::string& id : request.inputs_from) {
    const JobView parent = parent_named(node, id, "--input-from");
    if (parent.command_spec().outputs.empty()) {
      throw InputError(fmt::format("--input-from: job {} has no --output; use --after", id));
    }
    sources.insert(parent.id());
  }
  std::set<JobId> parents = sources;
  for (const std::string& id : request.after) {
    parents.insert(parent_named(node, id, "--after").id());
  }
  request.plan.after.assign(parents.begin(), parents.end());
  request.plan.inputs_from.assign(sources.begin(), sources.end());
  request.command_spec.parent_outputs = sources.empty() ? 0 : BlobStore::new_number();
}

std::vector<ArchiveItem> archive_items_of(const std::vector<InputFile>& inputs) {
  std::vector<ArchiveItem> items;
  items.reserve(inputs.size());
  for (const InputFile& input : inputs) {
    items.push_back({input.source, input.name});
  }
  return items;
}

/// Refuses a job whose outputs could not be written, and notes the state of the files that they
/// would replace.
void prepare_for_outputs(CommandSpec& command, const std::filesystem::path& origin) {
  if (command.outputs.empty() && command.checkpoint.empty()) {
    return;
  }
  try {
    const TemporaryFolder trial(origin, kHiddenFolderPrefix);
  } catch (const std::system_error& error) {
    throw InputError(error.what()).at(command.outputs.empty() ? "--checkpoint" : "--output");
  }
  if (command.is_array()) {
    return;
  }
  for (const std::string& output : command.outputs) {
    command.outputs_changed = std::max(command.outputs_changed, latest_change(origin / output));
  }
  // Files are dated in ticks of up to 10 ms, and a later change must fall in a later tick.
  const auto age = std::chrono::system_clock::now().time_since_epoch() -
                   command.outputs_changed.time_since_epoch();
  if (age < 20ms) {
    std::this_thread::sleep_for(10ms);
  }
}

class SubmitHandler {
 public:
  explicit SubmitHandler(Node& node)
      : node_(node), last_job_(fmt::underlying(node.environment.records.last_job())) {}

  void answer(SubmitRequest request, Replies<Acknowledgement> reply) {
    const Time arrival = node_.environment.clock.now();
    node_.journal.check();
    node_.environment.folder.check_room();
    check_fields(request);
    check_command_spec(request.command_spec);
    check_items(request);
    request.spec.network = request.command_spec.sandbox.network;
    add_parents(node_, request);
    node_.peers.await_newcomers();
    check_requirement(node_, request.spec.requirement);
    request.spec.sellers = allowed_sellers(node_.environment, request.sellers);
    if (request.spec.reservation == kNoReservation) {
      check_price(node_, request.submission.demand, request.spec);
    } else {
      check_holding(node_, request.spec.reservation);
    }
    prepare_for_outputs(request.command_spec, request.origin);
    const std::function<void()> heartbeat = [&] { check_still_wanted(request.ticket, reply); };
    const std::shared_lock content = node_.shared_sources.hold();
    if (const auto architecture = add_trees(request, node_.shared_sources, heartbeat)) {
      require_architecture(node_, *architecture, request.spec.requirement);
    }
    const bool has_trees = !request.command_spec.trees.empty();
    check_command_spec(request.command_spec);
    pack_inputs(request, heartbeat);

    Submission& submission = request.submission;
    const JobId job = submission.job = allot_id(request);
    submission.time = arrival;
    submission.demand.deadline =
        request.time_to_deadline ? arrival + *request.time_to_deadline : kNever;
    submission.demand.checkpoints = !request.command_spec.checkpoint.empty();
    request.spec.payload = to_payload(request.command_spec);
    request.spec.features = features_used_by(request.command_spec);
    submission.spec = std::make_shared<const TaskSpec>(std::move(request.spec));
    submission.plan = std::make_shared<const JobPlan>(std::move(request.plan));
    if (is_streamed(request.command_spec.input)) {
      node_.input_relay.expect(job);
    }
    node_.journal.attach(job, request.origin);
    const StoredJob stored = record(std::move(submission));
    if (has_trees) {
      // The content is held until the node's other parts know that the job needs it.
      node_.journal.flush();
    }
    reply(acknowledge(stored));
  }

  void withdraw(WithdrawRequest request, Replies<Notice> /*reply*/) {
    const std::scoped_lock lock(mutex_);
    withdrawn_.insert(request.ticket);
  }

 private:
  /// Throws if the command has gone, or has withdrawn the submission.
  void check_still_wanted(std::uint64_t ticket, Replies<Acknowledgement> reply) {
    reply.flush();
    const std::scoped_lock lock(mutex_);
    if (ticket != 0 && withdrawn_.erase(ticket) > 0) {
      throw std::runtime_error("the submission was withdrawn");
    }
  }

  /// `check` is called all along and at the end. If it throws, nothing is left.
  void pack_inputs(SubmitRequest& request, const std::function<void()>& check) const {
    const BlobStore& store = node_.job_blobs.store();
    CommandSpec& command = request.command_spec;
    std::vector<std::vector<ArchiveItem>> contents;
    std::ranges::transform(request.item_inputs, std::back_inserter(contents), archive_items_of);
    if (!request.inputs.empty()) {
      contents.push_back(archive_items_of(request.inputs));
    }
    const std::uint64_t first = BlobStore::new_number();
    const auto blob = [&](std::size_t place) { return BlobId{store.self(), first + 2 * place}; };
    store.pack_each(first, contents, check);
    try {
      check();
    } catch (const std::exception&) {
      for (std::size_t place = 0; place < contents.size(); ++place) {
        store.remove(blob(place));
      }
      throw;
    }
    Bytes largest;
    for (std::size_t item = 0; item < request.item_inputs.size(); ++item) {
      command.item_inputs = first;
      largest = std::max(largest, store.size(blob(item)));
    }
    request.spec.input.count += largest.count;
    if (!request.inputs.empty()) {
      command.inputs = blob(contents.size() - 1).number;
      request.spec.input.count += store.size(blob(contents.size() - 1)).count;
    }
  }

  /// Skips a number under which another node's job has left outputs in the same folder. An array
  /// claims its folder by making it, since other commands may be looking at the same moment.
  JobId allot_id(const SubmitRequest& request) {
    const auto is_taken = [&](const std::filesystem::path& folder) {
      return exists(symlink_status(folder)) ||
             (request.command_spec.is_array() && !request.plan.flat_outputs &&
              !create_directory(folder));
    };
    JobId job{++last_job_};
    while (
        (!request.command_spec.checkpoint.empty() &&
         exists(symlink_status(checkpoint_folder(request.origin, job)))) ||
        (!request.command_spec.outputs.empty() && is_taken(outputs_folder(request.origin, job)))) {
      job = JobId{++last_job_};
    }
    return job;
  }

  StoredJob record(Submission submission) const {
    const JobId job = submission.job;
    std::optional<StoredJob> stored;
    try {
      tell_and_confirm(node_, RoleKind::kBroker, Submit{std::move(submission)}, job,
                       [&] { return (stored = node_.environment.records.job(job)).has_value(); });
    } catch (const std::runtime_error&) {
      // The user is told that the job was refused, so it must not run once the journal works again.
      node_.tell(RoleKind::kBroker, CancelJob{job});
      throw;
    }
    return std::move(*stored);
  }

  Acknowledgement acknowledge(const StoredJob& job) const {
    Acknowledgement answer{task_name(job.submission.job, std::nullopt)};
    for (std::string& warning : node_.books.warnings()) {
      answer.notices.push_back({std::move(warning)});
    }
    const auto first =
        job.ended ? node_.environment.records.task({job.submission.job}) : std::nullopt;
    if (first && (first->latest.outcome == Outcome::kUnplaced ||
                  first->latest.execution.reason.cause == Cause::kParentFailed)) {
      answer.refusal = JobView(node_, job).row_of(first->latest).reason;
    }
    return answer;
  }

  Node& node_;
  std::atomic<std::uint32_t> last_job_;
  std::mutex mutex_;
  std::set<std::uint64_t> withdrawn_;
};

}  // namespace

void open_submit_handler(ControlServer& server, Node& node) {
  const auto handler = std::make_shared<SubmitHandler>(node);
  server.serve<SubmitRequest>(std::bind_front(&SubmitHandler::answer, handler));
  server.serve<WithdrawRequest>(std::bind_front(&SubmitHandler::withdraw, handler));
}

}  // namespace gridmarket::nodes
