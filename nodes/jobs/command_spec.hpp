// A job's command and its output, as nodes encode them. The roles carry both without reading them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nodes/execution/input_source.hpp"
#include "nodes/execution/limits.hpp"
#include "nodes/execution/sandbox_spec.hpp"
#include "nodes/staging/file_tree.hpp"
#include "protocols/trade.hpp"

namespace gridmarket::nodes {

/// This limit lets an offer fit in one network frame.
inline constexpr std::size_t kLargestCommandSpec = 512 << 10;
/// The usual placeholder for an array's item.
inline constexpr std::string_view kItemMark = "{}";

enum class ArrayKind : std::uint8_t { kNone, kNumbers, kLines };

/// `count` numbers from `first` on, each `step` above the last.
struct NumberRun {
  std::uint32_t first = 0;
  std::uint32_t step = 1;
  std::uint32_t count = 1;

  std::uint64_t last() const { return first + std::uint64_t{step} * (count - 1); }
  GRIDMARKET_FIELDS(first, step, count)
};

/// Files that a seller keeps by their content, and shows to the job read-only.
struct SharedTree {
  /// Of its FileTree.
  ContentHash hash;
  /// As Mount::place.
  std::string place;
  /// The name of a link to it in the job's folder, or empty.
  std::string link;
  GRIDMARKET_RECORD(tag(1, hash), tag(2, place), tag(3, link))
};

/// A TaskSpec's payload.
struct CommandSpec {
  std::vector<std::string> command;
  std::vector<std::string> environment;
  std::vector<std::string> outputs;
  /// The number of the buyer's blob that holds the inputs, or 0.
  std::uint64_t inputs = 0;
  ArrayKind array = ArrayKind::kNone;
  /// The number by which the user knows item 0.
  std::uint32_t first = 0;
  InputSource input = InputSource::kNone;
  /// When the buyer's files at the outputs' paths had last changed, as of submission. A file that
  /// changes later is not replaced.
  Time outputs_changed;
  SandboxSpec sandbox;
  /// The file or folder that is carried from one attempt to the next, or empty.
  std::string checkpoint;
  /// The items' numbers in rising order, unless they simply count up from `first`.
  std::vector<NumberRun> numbers;
  /// In an array over a table, the names of the cells that each line holds.
  std::vector<std::string> columns;
  /// What stands for the item. If this and `columns` are empty, that is kItemMark, and the
  /// environment is not filled in.
  std::string placeholder;
  /// If not 0, each item also has inputs of its own: see `item_blob`.
  std::uint64_t item_inputs = 0;
  /// The number of the buyer's blob that holds the outputs of the job's parents, or 0.
  std::uint64_t parent_outputs = 0;
  /// The folders to make before the command starts.
  std::vector<std::string> folders;
  /// True if an output has a wildcard, which an older seller would take for part of a name.
  bool has_wildcards = false;
  std::vector<SharedTree> trees;

  bool is_array() const { return array != ArrayKind::kNone; }
  bool has_inputs() const { return !input_blobs(0).empty() || !trees.empty(); }
  /// Throws InputError unless the trees can all be mounted where they say.
  void check_trees() const;
  /// The numbers of the items from this one on, for as long as they rise by one step.
  NumberRun numbers_from(std::uint32_t item) const;
  std::uint64_t number_of(std::uint32_t item) const {
    return numbers.empty() ? std::uint64_t{first} + item : numbers_from(item).first;
  }
  /// The inverse, in an array of `count` items.
  std::optional<std::uint32_t> item_numbered(std::uint64_t number, std::uint32_t count) const;
  /// The number of the buyer's blob with that item's own inputs, or 0. It is odd, as is that of any
  /// packed blob.
  std::uint64_t item_blob(std::uint32_t item) const {
    return item_inputs == 0 ? 0 : item_inputs + 2 * std::uint64_t{item};
  }
  /// The blobs that make up an item's folder. A later one's files replace an earlier one's.
  std::vector<std::uint64_t> input_blobs(std::uint32_t item) const;
  GRIDMARKET_RECORD(tag(1, command), tag(2, environment), tag(3, outputs), tag(4, inputs),
                    tag(5, array), tag(6, first), tag(7, input), tag(8, outputs_changed),
                    tag(9, sandbox), tag(10, checkpoint), tag(11, numbers), tag(12, columns),
                    tag(13, placeholder), tag(14, item_inputs), tag(15, parent_outputs),
                    tag(16, folders), tag(17, has_wildcards), tag(18, trees))
};

/// An Execution's output.
struct TaskOutput {
  /// A short stream is given here. A long one is in the blob `streams`.
  std::string out;
  std::string err;
  /// The numbers of the seller's blobs, or 0. That of the streams holds "out", "err" or both.
  std::uint64_t streams = 0;
  std::uint64_t files = 0;
  /// How much of a streamed standard input the job read.
  Bytes input_read;
  /// The number of the seller's blob that holds a new checkpoint, or 0.
  std::uint64_t checkpoint = 0;
  /// Absent unless the attempt ran and ended its task.
  std::optional<ResourceUse> used;

  bool has_blobs() const { return streams != 0 || files != 0 || checkpoint != 0; }
  GRIDMARKET_RECORD(tag(1, out), tag(2, err), tag(3, streams), tag(4, files), tag(5, input_read),
                    tag(6, checkpoint), tag(7, used))
};

/// Each field of a CommandSpec after its sixth is a feature, whose bit is its tag, and so is each
/// field of its SandboxSpec, whose bit is 32 plus its tag. So a job that sets a new field goes only
/// to sellers that know the field.
Features features_used_by(const CommandSpec& command);
Features features_of_this_version();

std::string to_payload(const CommandSpec& command_spec);
/// Throws MalformedBytes.
CommandSpec command_spec_in(const std::shared_ptr<const TaskSpec>& spec);
/// That of one item, with its marks filled in, and the job's own variables set.
CommandSpec command_spec_for(TaskId task, const std::shared_ptr<const TaskSpec>& spec);

/// The number of the buyer's blob that holds the checkpoint that an attempt saved. Both sides work
/// it out, so it never changes. It is even, and so is never that of a packed blob.
std::uint64_t checkpoint_blob_of(const Attempt& attempt);

/// The reason of a command that failed by its exit code alone.
inline std::string exit_in_words(int code) {
  return "exit code " + std::to_string(code);
}

/// Null if there is nothing to tell.
std::shared_ptr<const std::string> to_output(const TaskOutput& task_output);
/// Empty if the seller's description cannot be decoded.
TaskOutput task_output_of(const Execution& execution);

}  // namespace gridmarket::nodes
