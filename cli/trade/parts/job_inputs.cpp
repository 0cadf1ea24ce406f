#include "cli/trade/parts/job_inputs.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "cli/notice.hpp"
#include "cli/trade/parts/signals.hpp"
#include "nodes/jobs/placeholders.hpp"
#include "nodes/staging/archive_rules.hpp"
#include "nodes/system/temporary_file.hpp"

namespace gridmarket::cli {
namespace {

using std::filesystem::path;

constexpr const char* kOwnInput = "/dev/stdin";

path existing_input(const path& given, std::string_view what) {
  std::error_code error;
  if (given.empty() || !exists(given, error)) {
    throw InputError(fmt::format("{} '{}': {}", what, given.string(),
                                 error ? error.message() : "no such file or folder"));
  }
  return given;
}

path last_name_of(const path& given) {
  const path name = (given.has_filename() ? given : given.parent_path()).filename();
  return name == "." || name == ".." ? canonical(given).filename() : name;
}

/// Where the file `name` of the job's folder comes from, if it lies under one of the inputs.
std::optional<path> source_of(const path& name, const std::vector<nodes::InputFile>& inputs) {
  for (const nodes::InputFile& input : inputs) {
    if (nodes::is_within(name, input.name)) {
      return name == input.name ? path(input.source)
                                : input.source / name.lexically_relative(input.name);
    }
  }
  return std::nullopt;
}

bool is_file(const path& place) {
  std::error_code unreadable;
  return is_regular_file(place, unreadable);
}

bool is_installed(const std::string& program) {
  const char* variable = std::getenv("PATH");
  std::vector<std::string> folders;
  boost::split(folders, std::string(variable != nullptr ? variable : ""), boost::is_any_of(":"));
  return std::ranges::any_of(folders, [&](const path& folder) {
    return folder.is_absolute() && is_file(folder / program);
  });
}

bool is_in_environment(const path& file, const nodes::SubmitRequest& request) {
  return std::ranges::any_of(request.with, [&](const path& prefix) {
    return nodes::is_within(absolute(file).lexically_normal(), prefix);
  });
}

/// The advice for one word of a command.
std::optional<std::string> hint_at(const path& word, const nodes::SubmitRequest& request) {
  const path name = word.lexically_normal();
  const auto holds_it = [&](const path& output) { return nodes::is_within(name, output); };
  const char* home = std::getenv("HOME");
  const bool is_own = name.is_relative() || holds_it(std::filesystem::current_path()) ||
                      (home != nullptr && path(home).has_relative_path() && holds_it(home));
  if (!is_file(word) || !is_own || source_of(name, request.inputs) ||
      source_of(name, request.shared) || is_in_environment(word, request) ||
      std::ranges::any_of(request.command_spec.outputs, holds_it)) {
    return std::nullopt;
  }
  if (name.is_relative() && *name.begin() != "..") {
    return fmt::format("'{}' is not in the job's folder; to send it, add --input {}", word.string(),
                       name.begin()->string());
  }
  return fmt::format("the job may not see '{0}'; to send it, add --input {0} and call it ./{1}",
                     word.string(), name.filename().string());
}

}  // namespace

JobInputs::JobInputs(const JobOptions& options, nodes::SubmitRequest& request)
    : inputs_(request.inputs), keep_paths_(options.keep_paths) {
  const nodes::Placeholders placeholders(request.command_spec);
  std::vector<std::string> per_item;
  for (const std::string& input : options.inputs) {
    placeholders.appear_in(input) ? per_item.push_back(input) : add_input(input, inputs_);
  }
  std::optional<std::string> input_per_item;
  if (const auto& file = options.standard_input) {
    request.command_spec.input = nodes::InputSource::kFile;
    if (placeholders.appear_in(*file)) {
      input_per_item = file;
    } else {
      add_standard_input(*file, inputs_);
    }
  }
  if (!per_item.empty() || input_per_item) {
    add_item_inputs(per_item, input_per_item, request);
  }
  add_trees(options, request);
  std::string& program = request.command_spec.command.front();
  const bool has_own_path = options.image || !options.with.empty() ||
                            std::ranges::any_of(options.environment, [](const std::string& each) {
                              return each.starts_with("PATH=");
                            });
  // The program may be a parent's output, which does not exist yet.
  const bool comes_later = !request.inputs_from.empty() && !is_file(program);
  if (placeholders.appear_in(program) || comes_later ||
      source_of(path(program).lexically_normal(), request.shared)) {
    return;
  }
  if (program.find('/') != std::string::npos && is_in_environment(program, request)) {
    program = absolute(path(program)).lexically_normal();
  }
  if (program.find('/') != std::string::npos) {
    add_program(program);
  } else if (!has_own_path && is_file(source_of(program, inputs_).value_or(program)) &&
             !is_installed(program)) {
    throw InputError(fmt::format("'{0}' is not an installed program; write ./{0}", program));
  }
}

void JobInputs::add_item_inputs(const std::vector<std::string>& inputs,
                                const std::optional<std::string>& standard_input,
                                nodes::SubmitRequest& request) {
  const Submission& job = request.submission;
  if (job.count > nodes::kMostItemsWithInputs) {
    throw InputError(fmt::format("an array whose items have inputs of their own has at most {}",
                                 nodes::kMostItemsWithInputs));
  }
  const nodes::Placeholders placeholders(request.command_spec);
  for (std::uint32_t item = 0; item < job.count; ++item) {
    const std::uint64_t number = request.command_spec.number_of(item);
    const nodes::ItemText text = placeholders.item(number, job.lines ? (*job.lines)[item] : "");
    Files& files = request.item_inputs.emplace_back();
    try {
      for (const std::string& input : inputs) {
        add_input(placeholders.filled(input, text), files);
      }
      if (standard_input) {
        add_standard_input(placeholders.filled(*standard_input, text), files);
      }
    } catch (const InputError& error) {
      throw error.at(fmt::format("item {}", number));
    }
  }
}

path JobInputs::name_in_job(const path& given, std::string_view option) const {
  if (!keep_paths_) {
    return last_name_of(given);
  }
  const path name = given.lexically_normal();
  if (name.is_absolute() || *name.begin() == "..") {
    throw InputError(fmt::format(
        "{} '{}': with --keep-paths, give a relative path that stays inside this folder", option,
        given.string()));
  }
  return name.has_filename() ? name : name.parent_path();
}

void JobInputs::add_trees(const JobOptions& options, nodes::SubmitRequest& request) const {
  for (const std::string& shared : options.shared) {
    const path given = existing_input(shared, "--shared");
    const path name = name_in_job(given, "--shared");
    std::error_code nameless;
    const path source = canonical(given, nameless);
    if (nameless || name == ".") {
      throw InputError(fmt::format("--shared '{}': name a file or a folder", shared));
    }
    request.shared.push_back({source, name});
  }
  for (const std::string& prefix : options.with) {
    // Its programs know it by this path, so links on the way are not resolved.
    request.with.push_back(
        (absolute(existing_input(prefix, "--with")) / "").lexically_normal().parent_path());
  }
  if (options.image) {
    request.image = canonical(existing_input(*options.image, "--image"));
  }
}

void JobInputs::add_input(const path& given, Files& files) {
  const path name = name_in_job(existing_input(given, "--input"), "--input");
  if (name != ".") {
    add(given, name, files);
    return;
  }
  for (const auto& entry : std::filesystem::directory_iterator(name)) {
    add(entry, entry.path().filename(), files);
  }
}

void JobInputs::add_standard_input(const std::string& given, Files& files) {
  const path file = given == "-" ? kOwnInput : given;
  if (is_directory(existing_input(file, "--stdin"))) {
    throw InputError(fmt::format("--stdin '{}': it is a folder", given));
  }
  add(file, nodes::kStandardInputFile, files);
}

void JobInputs::add(const path& given, const path& name, Files& files) {
  // The node would read /dev/stdin or /dev/fd/63 as its own, so it gets the real path or a copy.
  std::error_code nameless;
  path source = canonical(given, nameless);
  const bool partly_read = given == kOwnInput && lseek(STDIN_FILENO, 0, SEEK_CUR) > 0;
  if (nameless || partly_read || is_fifo(source) || source == "/dev/null" ||
      nodes::is_within(source, "/dev/pts")) {
    source = copy_of(given);
  }
  const std::optional<path> common = source_of(name, inputs_);
  if (const std::optional<path> other = common ? common : source_of(name, files)) {
    if (weakly_canonical(*other) != source) {
      throw InputError(fmt::format("'{}' and '{}' would both be '{}' in the job's folder",
                                   other->string(), given.string(), name.string()));
    }
    return;
  }
  files.push_back({source, name});
}

/// A relative program goes along, unless an input brings it. It keeps its path, unless that leaves
/// the folder.
void JobInputs::add_program(std::string& program) {
  if (program.starts_with('/')) {
    return;
  }
  path name = path(program).lexically_normal();
  if (*name.begin() == "..") {
    name = name.filename();
  }
  const path source = existing_input(
      is_file(program) ? path(program) : source_of(name, inputs_).value_or(program), "the command");
  if (!is_file(source)) {
    throw InputError(fmt::format("the command '{}' is not a file", program));
  }
  if ((status(source).permissions() & std::filesystem::perms::owner_exec) ==
      std::filesystem::perms::none) {
    throw InputError(fmt::format("the command '{}' is not executable; run: chmod +x {}", program,
                                 source.string()));
  }
  add(source, name, inputs_);
  program = "./" + name.string();
}

path JobInputs::copy_of(const path& given) {
  // From here on Ctrl-C is an exception, so that the copies are removed.
  hold_signals_and_hangup();
  const path copy = (copies_ ? *copies_ : copies_.emplace()).path() / std::to_string(++copy_count_);
  // Opening a redirected file again would start at its beginning.
  const nodes::Descriptor from =
      given == kOwnInput ? nodes::Descriptor(nodes::or_throw(dup(STDIN_FILENO), kOwnInput))
                         : nodes::open_to_read(given);
  nodes::TemporaryFile to(copy);
  std::string buffer(nodes::kCopyBytes, '\0');
  for (int count = 1; count > 0;) {
    if (!await_input_or_stop(from.get())) {
      throw Interrupted();
    }
    count = static_cast<int>(read(from.get(), buffer.data(), buffer.size()));
    nodes::or_throw(count, given.c_str());
    nodes::write_whole(to.descriptor(), std::string_view(buffer).substr(0, count));
  }
  to.publish();
  return copy;
}

void hint_at_unsent_file(const nodes::SubmitRequest& request) {
  // What its parents will bring is not known here.
  if (!request.inputs_from.empty()) {
    return;
  }
  for (const std::string& argument : request.command_spec.command) {
    // An argument may be a script for a shell, or an option with its value.
    std::vector<std::string> words;
    boost::split(words, argument, boost::is_any_of(" \t\n;<|&()='\""));
    words.push_back(argument);
    for (const std::string& word : words) {
      if (auto hint = hint_at(word, request)) {
        print_notice(std::move(*hint));
        return;
      }
    }
  }
}

}  // namespace gridmarket::cli
