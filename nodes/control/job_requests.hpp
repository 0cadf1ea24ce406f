// The owner's requests about jobs. An ID is a job's number, or JOB.ITEM for one item of an array.
#pragma once

#include "nodes/control/grid_requests.hpp"
#include "nodes/control/json.hpp"
#include "nodes/jobs/command_spec.hpp"
#include "nodes/journal/rows.hpp"

namespace gridmarket::nodes {

inline constexpr std::uint32_t kMostItems = 10'000'000;
inline constexpr std::uint32_t kMostItemsWithInputs = 100'000;
inline constexpr std::size_t kMostParents = 10'000;
inline constexpr std::size_t kLongestJobName = 256;
inline constexpr int kMostCoresOfAJob = 1 << 20;
inline constexpr int kMostRetriesOfAJob = 1000;
inline constexpr int kHighestPriority = 1'000'000'000;

struct InputFile {
  /// A full path.
  std::string source;
  std::string name;
  GRIDMARKET_FIELDS(source, name)
};

struct Acknowledgement {
  static constexpr std::string_view kName = "submitted";
  std::string id;
  std::vector<Notice> notices;
  /// Why it has ended already, with no resource to take it.
  std::optional<std::string> refusal;
  GRIDMARKET_FIELDS(id, notices, refusal)
};

/// Answered once the job is on record.
struct SubmitRequest {
  static constexpr std::string_view kName = "submit";
  using Reply = Acknowledgement;
  /// The node adds its ID, time, deadline and specification.
  Submission submission;
  /// The node adds its sellers, payload and the size of its input.
  TaskSpec spec;
  CommandSpec command_spec;
  std::optional<Duration> time_to_deadline;
  std::vector<std::string> sellers;
  std::vector<InputFile> inputs;
  std::string origin;
  /// A random number by which a WithdrawRequest can name it, or 0.
  std::uint64_t ticket = 0;
  /// Empty, or a list for each item.
  std::vector<std::vector<InputFile>> item_inputs;
  /// The node adds the parents, from the two lists of IDs.
  JobPlan plan;
  std::vector<std::string> after;
  std::vector<std::string> inputs_from;
  std::vector<InputFile> shared;
  /// The full paths of environments, and of an image or nothing.
  std::vector<std::string> with;
  std::string image;

  /// Its JSON is flat, and has every field of the CommandSpec but those that the node fills in.
  void named_fields(auto& visit) {
    json::each_field(command_spec, [&](std::string_view name, auto& field) {
      if (name != "inputs" && name != "outputs_changed" && name != "item_inputs" &&
          name != "parent_outputs" && name != "has_wildcards" && name != "trees") {
        visit(name, field);
      }
    });
    visit("inputs", inputs);
    visit("origin", origin);
    visit("count", submission.count);
    visit("lines", submission.lines);
    visit("cores", submission.demand.cores);
    visit("gpus", spec.gpus);
    visit("memory", spec.memory);
    visit("time", submission.demand.estimate);
    visit("deadline", time_to_deadline);
    visit("budget", submission.budget);
    visit("bid", submission.demand.bid);
    visit("requirement", spec.requirement);
    visit("reservation", spec.reservation);
    visit("sellers", sellers);
    visit("retries", submission.retries);
    visit("priority", submission.priority);
    visit("ticket", ticket);
    visit("item_inputs", item_inputs);
    visit("name", plan.name);
    visit("max_running", plan.max_running);
    visit("max_failures", plan.max_failures);
    visit("keep_inputs", plan.keep_inputs);
    visit("flat_outputs", plan.flat_outputs);
    visit("after", after);
    visit("inputs_from", inputs_from);
    visit("shared", shared);
    visit("with", with);
    visit("image", image);
  }
};

/// Makes a submission fail, unless its job is already being recorded.
struct WithdrawRequest {
  static constexpr std::string_view kName = "withdraw";
  using Reply = Notice;
  std::uint64_t ticket = 0;
  GRIDMARKET_FIELDS(ticket)
};

struct CancelRequest {
  static constexpr std::string_view kName = "cancel";
  using Reply = Notice;
  std::string id;
  GRIDMARKET_FIELDS(id)
};

/// Answered once the job, and those that failed for waiting on it, are open again.
struct RetryRequest {
  static constexpr std::string_view kName = "retry";
  using Reply = Notice;

  std::string id;
  GRIDMARKET_FIELDS(id)
};

struct StepRow {
  Time time;
  TaskState state = TaskState::kReady;
  std::string node;
  std::string reason;
  GRIDMARKET_FIELDS(time, state, node, reason)
};

/// A task, a run of items that are alike, or a whole array.
struct JobRow {
  static constexpr std::string_view kName = "task";
  JobId job{};
  /// The number of the first item, in an array.
  std::optional<std::uint64_t> item;
  std::uint32_t count = 1;
  TaskState state = TaskState::kReady;
  std::string node;
  std::optional<int> exit_code;
  std::uint32_t attempts = 0;
  Money cost;
  std::string reason;
  ReservationId reservation = kNoReservation;
  /// For a task that was asked for alone.
  std::vector<StepRow> history;
  /// The number of the last item. Except in a summary, the numbers rise to it in equal steps.
  std::optional<std::uint64_t> last_item;
  std::string name;
  /// How long its current or last attempt has run.
  std::optional<Duration> elapsed;
  std::optional<ResourceUse> used;
  /// These two only if the request asks for details. The command has its placeholders.
  std::vector<std::string> command;
  /// The full paths of the files that were delivered.
  std::vector<std::string> outputs;
  GRIDMARKET_FIELDS(job, item, count, state, node, exit_code, attempts, cost, reason, reservation,
                    history, last_item, name, elapsed, used, command, outputs)
};

struct JobsRequest {
  static constexpr std::string_view kName = "jobs";
  using Reply = JobRow;
  std::optional<std::string> id;
  /// One row for a whole array.
  bool summary = false;
  bool details = false;
  GRIDMARKET_FIELDS(id, summary, details)
};

struct Conclusion {
  static constexpr std::string_view kName = "conclusion";
  Tally tally;
  /// The first task that did not succeed, if any.
  std::optional<JobRow> failure;
  /// The folder that took a single job's outputs, if they did not take their own paths.
  std::optional<std::string> set_aside;
  /// Why outputs could not be delivered. They are kept, and the next WaitRequest tries again.
  std::optional<std::string> undelivered;
  /// How much of a streamed standard input the job read.
  Bytes input_read;
  GRIDMARKET_FIELDS(tally, failure, set_aside, undelivered, input_read)
};

/// Ends with a Conclusion, once the results are delivered.
struct WaitRequest {
  static constexpr std::string_view kName = "wait";
  using Reply = std::variant<Notice, Tally, Conclusion>;
  std::string id;
  bool with_progress = false;
  GRIDMARKET_FIELDS(id, with_progress)
};

struct Output {
  static constexpr std::string_view kName = "output";
  bool is_error = false;
  std::string bytes;
  /// It has no bytes, and says that standard output starts again with a new attempt.
  bool restarts = false;
  GRIDMARKET_FIELDS(is_error, bytes, restarts)
};

/// The job has read its standard input up to `offset`, and an InputRequest should bring more.
struct InputPrompt {
  static constexpr std::string_view kName = "prompt";
  std::uint64_t offset = 0;
  GRIDMARKET_FIELDS(offset)
};

struct InputRequest {
  static constexpr std::string_view kName = "input";
  using Reply = Notice;
  std::string id;
  std::uint64_t offset = 0;
  /// At most kLargestInputPiece, and none at the end.
  std::string bytes;
  /// No more can be had, although the input has not ended.
  bool broken = false;
  GRIDMARKET_FIELDS(id, offset, bytes, broken)
};

struct LogsRequest {
  static constexpr std::string_view kName = "logs";
  using Reply = std::variant<Notice, Output, InputPrompt>;
  std::string id;
  /// Until the job ends.
  bool follow = false;
  /// The caller supplies the job's streamed input, which breaks off when this request ends.
  bool feeds_input = false;
  /// Of one task, counting from 1. Absent, it is all the attempts whose work counted.
  std::optional<std::uint32_t> attempt;
  GRIDMARKET_FIELDS(id, follow, feeds_input, attempt)
};

}  // namespace gridmarket::nodes
