#include "nodes/jobs/command_spec.hpp"

#include <fmt/format.h>

#include <limits>

#include "market/input_error.hpp"
#include "nodes/execution/mount_places.hpp"
#include "nodes/identity/digest.hpp"
#include "nodes/jobs/placeholders.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

/// Gathers the features of a CommandSpec, as it is serialized.
struct FeatureFinder {
  /// The last tag that every version knows.
  static constexpr std::uint32_t kLastBasicTag = 6;

  using KnowsTags = void;
  template <class Record, class... Ts>
  void record(const Record& /*record*/, TaggedField<Ts>... fields) {
    [[maybe_unused]] auto usual = default_fields<Record>().begin();
    [[maybe_unused]] const std::uint32_t first_bit = std::same_as<Record, SandboxSpec> ? 32 : 0;
    (add(first_bit + static_cast<std::uint32_t>(fields.tag), fields.value, *usual++), ...);
  }

  void add(std::uint32_t place, const auto& value, std::string_view default_value) {
    if (place > kLastBasicTag) {
      const std::uint64_t bit = std::uint64_t{1} << place;
      known |= bit;
      used |= encode(value) == default_value ? 0 : bit;
    }
  }

  std::uint64_t known = 0;
  std::uint64_t used = 0;
};

FeatureFinder find_features(CommandSpec command) {
  FeatureFinder finder;
  command.serialize(finder);
  command.sandbox.serialize(finder);
  return finder;
}

}  // namespace

NumberRun CommandSpec::numbers_from(std::uint32_t item) const {
  for (const NumberRun& run : numbers) {
    if (item < run.count) {
      return {run.first + run.step * item, run.step, run.count - item};
    }
    item -= run.count;
  }
  return {first + item, 1, std::numeric_limits<std::uint32_t>::max()};
}

std::optional<std::uint32_t> CommandSpec::item_numbered(std::uint64_t number,
                                                        std::uint32_t count) const {
  std::uint32_t before = 0;
  for (const NumberRun& run : numbers.empty() ? std::vector{NumberRun{first, 1, count}} : numbers) {
    if (number >= run.first && number <= run.last() && (number - run.first) % run.step == 0) {
      return before + static_cast<std::uint32_t>((number - run.first) / run.step);
    }
    before += run.count;
  }
  return std::nullopt;
}

std::vector<std::uint64_t> CommandSpec::input_blobs(std::uint32_t item) const {
  std::vector<std::uint64_t> blobs{inputs, item_blob(item), parent_outputs};
  std::erase(blobs, 0);
  return blobs;
}

void CommandSpec::check_trees() const {
  std::vector<std::string> places;
  for (const SharedTree& tree : trees) {
    if (tree.hash.bytes.size() != std::tuple_size_v<Digest>) {
      throw InputError("a hash of shared files has the wrong length");
    }
    places.push_back(tree.place);
  }
  check_mount_places(places);
}

Features features_used_by(const CommandSpec& command) {
  return Features{find_features(command).used};
}

Features features_of_this_version() {
  return Features{find_features({}).known};
}

std::string to_payload(const CommandSpec& command_spec) {
  return encode(command_spec);
}

CommandSpec command_spec_in(const std::shared_ptr<const TaskSpec>& spec) {
  return decode<CommandSpec>(or_blank(spec).payload);
}

CommandSpec command_spec_for(TaskId task, const std::shared_ptr<const TaskSpec>& spec) {
  CommandSpec command_spec = command_spec_in(spec);
  command_spec.environment.push_back(fmt::format("GRIDMARKET_JOB={}", fmt::underlying(task.job)));
  if (command_spec.is_array()) {
    const Placeholders placeholders(command_spec);
    const ItemText item = placeholders.item(command_spec.number_of(task.item), spec->line);
    placeholders.fill(command_spec, item);
    command_spec.environment.push_back("GRIDMARKET_ITEM=" + item.whole);
  }
  return command_spec;
}

std::uint64_t checkpoint_blob_of(const Attempt& attempt) {
  const Digest digest = digest_of(encode(attempt));
  std::uint64_t number = 0;
  for (std::size_t place = 0; place < sizeof number; ++place) {
    number = number << 8 | static_cast<std::uint8_t>(digest[place]);
  }
  return (number | 2U) & ~std::uint64_t{1};
}

std::shared_ptr<const std::string> to_output(const TaskOutput& task_output) {
  if (task_output.out.empty() && task_output.err.empty() && !task_output.has_blobs() &&
      task_output.input_read == Bytes{} && !task_output.used) {
    return nullptr;
  }
  return std::make_shared<const std::string>(encode(task_output));
}

TaskOutput task_output_of(const Execution& execution) {
  try {
    return execution.output ? decode<TaskOutput>(*execution.output) : TaskOutput{};
  } catch (const MalformedBytes&) {
    return {};
  }
}

}  // namespace gridmarket::nodes
