// A command that an executor is to run, and how it ended.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "market/values/bytes.hpp"
#include "market/values/ids.hpp"
#include "market/values/time.hpp"
#include "nodes/execution/input_source.hpp"
#include "nodes/execution/limits.hpp"
#include "nodes/execution/sandbox_spec.hpp"

namespace gridmarket::nodes {

/// A stream up to this size stays in memory.
inline constexpr Bytes kSmallStream{16 << 10};

/// With this exit code, a job that has a checkpoint asks to be started again from it.
inline constexpr int kRestartCode = 85;

inline constexpr std::string_view kDefaultPath = "/usr/local/bin:/usr/bin:/bin";

class InputFeed;

struct JobLink {
  /// Relative to the working folder.
  std::string name;
  std::string target;
  GRIDMARKET_FIELDS(name, target)
};

struct Job {
  /// Items with the same buyer and job number may follow one another in a warm sandbox.
  ContractId contract;
  /// The program and its arguments. No shell reads them.
  std::vector<std::string> command;
  /// NAME=VALUE each. A few defaults, such as PATH and HOME, are added unless given.
  std::vector<std::string> environment;
  Limits limits;
  /// Folders whose contents are copied into the working folder, each over the last. They are left
  /// as they are.
  std::vector<std::filesystem::path> inputs;
  /// Files and folders to collect, relative to the working folder. A name that no file has may be a
  /// pattern.
  std::vector<std::string> outputs;
  /// Where large streams and outputs go: a folder of this attempt's own, on the file system of the
  /// executor's scratch folder. It is made only if needed, and is the caller's to sync and remove.
  std::filesystem::path results;
  SandboxSpec sandbox;
  /// How much of the start of each stream is also passed on while the job runs.
  Bytes live;
  InputSource input = InputSource::kNone;
  /// Supplies a streamed input. It belongs to one process, and is not sent to a Slurm step.
  std::shared_ptr<InputFeed> feed;
  /// True if its user gave no time limit, so that it may start with less than `limits.time`.
  bool open_ended = false;
  /// The file or folder in which it saves its work, relative to the working folder; or empty.
  std::string checkpoint;
  /// A folder that holds the checkpoint of an earlier attempt at that path, or empty.
  std::filesystem::path resumes_from;
  /// It gives way to the machine's other processes, for the processor and for the disk.
  bool low_priority = false;
  /// Folders to make in the working folder before it starts.
  std::vector<std::string> folders;
  /// Links to make there, to its mounts.
  std::vector<JobLink> links;
  /// How many it needs. The executor chooses them.
  int gpus = 0;

  /// How long it may go on past its time limit to save its checkpoint.
  Duration time_to_save() const { return checkpoint.empty() ? Duration{} : limits.grace; }

  GRIDMARKET_FIELDS(contract, command, environment, limits, inputs, outputs, results, sandbox, live,
                    input, open_ended, checkpoint, resumes_from, low_priority, folders, links,
                    sandbox.mounts, gpus)
};

enum class Stream : std::uint8_t { out, err };

/// All that a job wrote to one stream: in `text` if it is small, and otherwise in `file`.
struct Captured {
  Bytes size;
  std::string text;
  std::filesystem::path file;

  GRIDMARKET_FIELDS(size, text, file)
};

enum class JobEnding : std::uint8_t {
  exited,
  signalled,
  /// By Executor::stop.
  stopped,
  over_limit,
  /// It exited with 0 or kRestartCode, but an output or its checkpoint cannot be brought back.
  missing_output,
  /// Its command never ran. The attempt is lost, and earns nothing.
  not_started,
  /// Its sandbox, machine or allocation went away. The attempt is lost, and earns nothing.
  lost,
};

struct JobEnd {
  ContractId contract;
  JobEnding ending = JobEnding::exited;
  /// As a shell gives it: the exit code, or 128 plus the signal.
  int code = 0;
  /// Which one, if it ended over a limit.
  Limit limit = Limit::none;
  /// Why it ended, for its user to read. Empty if it exited.
  std::string cause;
  /// On the monotonic clock, without queueing or staging.
  Duration ran{};
  Captured out;
  Captured err;
  /// A folder under Job::results with each collected output at its own path, or empty if there are
  /// none. It holds only plain files and folders. Failed jobs have their outputs collected too.
  std::filesystem::path outputs;
  /// How much of a streamed standard input it read.
  Bytes input_read;
  /// As `outputs`, for the checkpoint. A job that has saved a new one has no outputs collected.
  std::filesystem::path checkpoint;
  ResourceUse used;

  GRIDMARKET_FIELDS(contract, ending, code, limit, cause, ran, out, err, outputs, input_read,
                    checkpoint, used)
};

}  // namespace gridmarket::nodes
