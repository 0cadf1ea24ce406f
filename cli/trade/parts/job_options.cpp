#include "cli/trade/parts/job_options.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <ranges>

#include "cli/notice.hpp"
#include "cli/trade/parts/moment.hpp"
#include "market/values/units.hpp"
#include "nodes/staging/wildcards.hpp"

namespace gridmarket::cli {
namespace {

constexpr formats::Range kCoresOfAJob{1, nodes::kMostCoresOfAJob};
constexpr formats::Range kRetriesOfAJob{0, nodes::kMostRetriesOfAJob};
constexpr formats::Range kPrioritiesOfAJob{-nodes::kHighestPriority, nodes::kHighestPriority};
/// Less is surely a number of megabytes without its unit, which Slurm would accept.
constexpr Bytes kLeastMemoryOfAJob{1'000'000};

void read_terms_of_job(const JobOptions& options, nodes::SubmitRequest& request) {
  Submission& submission = request.submission;
  parse_option("--cores", options.cores, submission.demand.cores, kCoresOfAJob);
  parse_option("--gpus", options.gpus, request.spec.gpus, {0, nodes::kMostCoresOfAJob});
  parse_option("--memory", options.memory, request.spec.memory);
  if (request.spec.memory > Bytes{} && request.spec.memory < kLeastMemoryOfAJob) {
    throw InputError(fmt::format("--memory: {} is too little; give a unit, as in 4000M or 4G",
                                 to_string(request.spec.memory)));
  }
  parse_option("--time", options.time, submission.demand.estimate, formats::kPositive);
  parse_option("--budget", options.budget, submission.budget);
  parse_option("--bid", options.bid, submission.demand.bid, formats::kPositive);
  int retries = static_cast<int>(submission.retries);
  parse_option("--retries", options.retries, retries, kRetriesOfAJob);
  submission.retries = retries;
  int priority = 0;
  parse_option("--priority", options.priority, priority, kPrioritiesOfAJob);
  submission.priority = Priority{priority};
  read_option("--checkpoint", options.checkpoint, [&](const std::string& path) {
    if (path.empty()) {
      throw InputError("name a file or folder inside the job's folder");
    }
    request.command_spec.checkpoint = path;
  });
  read_option("--require", options.require, [&](const std::string& text) {
    request.spec.requirement = Requirement::parse(text);
  });
  read_option("--reservation", options.reservation, [&](const std::string& text) {
    request.spec.reservation = parse_reservation_id(text);
  });
  read_option("--deadline", options.deadline, [&](const std::string& text) {
    request.time_to_deadline = time_until(text);
    if (!text.starts_with('+') && text.find('-') != std::string::npos) {
      const auto moment = std::chrono::round<std::chrono::seconds>(
          (wall_clock() + *request.time_to_deadline).time_since_epoch());
      print_notice("the deadline is " + format_moment(Time{moment}));
    }
  });
}

/// The words in each use of an option, which are apart by commas.
std::vector<std::string> split_lists(const std::vector<std::string>& uses, const char* if_empty) {
  std::vector<std::string> words;
  for (const std::string& list : uses) {
    if (list.empty()) {
      throw InputError(if_empty);
    }
    for (const auto word : std::views::split(list, ',')) {
      words.emplace_back(word.begin(), word.end());
    }
  }
  return words;
}

/// NAME=VALUE, where a bare NAME has the caller's value.
std::string variable_from(const std::string& given) {
  if (given.find('=') == std::string::npos) {
    if (const char* value = std::getenv(given.c_str())) {
      return given + '=' + value;
    }
  } else if (!given.starts_with('=')) {
    return given;
  }
  throw InputError(fmt::format("--env: '{}' is not NAME=VALUE, nor a variable that is set", given));
}

/// The folders that a command which writes these outputs here would find.
std::vector<std::string> folders_for(const std::vector<std::string>& outputs) {
  std::vector<std::string> folders;
  for (const std::filesystem::path output : outputs) {
    std::error_code absent;
    std::filesystem::path folder;
    for (const auto& part : is_directory(output, absent) ? output : output.parent_path()) {
      if (nodes::has_wildcard(part.native())) {
        break;
      }
      folder = part.empty() || part == "." ? folder : folder / part;
    }
    if (!folder.empty()) {
      folders.push_back(folder);
    }
  }
  return folders;
}

std::filesystem::path made_output_folder(const std::string& folder) {
  if (folder.find('}', folder.find('{')) != std::string::npos) {
    throw InputError("takes no placeholder; each item gets a folder of its number within it");
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw InputError(fmt::format("cannot make the folder '{}': {}", folder, error.message()));
  }
  return std::filesystem::canonical(folder);
}

}  // namespace

std::vector<std::string> peers_named(const std::vector<std::string>& on) {
  return split_lists(on, "--on: name at least one member");
}

std::vector<Option> JobOptions::options() {
  return {
      {"COMMAND", "", "The program and its arguments, after --. No shell reads them", &command},
      {"--cores", "N", "Cores for each task, on one machine (1)", &cores},
      {"--gpus", "N", "GPUs for each task, on one machine (0)", &gpus},
      {"--memory", "SIZE", "Memory for each task (its cores' share)", &memory},
      {"--time", "DURATION", "Stop a task after this long (the seller's limit)", &time},
      {"--deadline", "MOMENT", "When the result is due, such as +30m", &deadline},
      {"--budget", "CREDITS", "The most to spend on the whole submission", &budget},
      {"--bid", "PRICE", "The most to pay for a core-second", &bid},
      {"--require", "EXPR", "What a seller must be: 'memory >= 4GB and os == linux'", &require},
      {"--reservation", "ID", "Run on the cores that 'reserve' booked", &reservation},
      {"--on", "PEER,...", "Only these members may run it, and see its files", &on},
      {"--input", "PATH", "A file or folder to copy into the job's folder", &inputs},
      {"--shared", "PATH",
       "A file or folder for the job to read, which sellers keep for later jobs", &shared},
      {"--with", "PREFIX", "A conda environment or Python venv to run in", &with},
      {"--image", "PATH", "The job's root: an OCI or Docker image, or a folder", &image},
      {"--output", "PATH", "A file or folder to bring back from it, or a pattern: 'out/*.csv'",
       &outputs},
      {"--output-dir", "DIR", "Where outputs land (here, or gridmarket-ID/ for an array)",
       &output_folder},
      {"--keep-paths", "", "Inputs keep their relative paths, and the outputs' folders are made",
       &keep_paths},
      {"--after", "ID,...", "Start once these jobs have succeeded", &after},
      {"--input-from", "ID", "As --after, and that job's outputs are inputs", &inputs_from},
      {"--name", "TEXT", "A label for 'jobs' to show", &name},
      {"--stdin", "FILE", "The job's standard input; otherwise 'run' passes on its own",
       &standard_input},
      {"--env", "NAME[=VALUE]", "A variable for the job; NAME alone passes on yours", &environment},
      {"--network", "", "Outgoing connections, at sellers that allow you them", &sandbox.network},
      {"--retries", "N", "How many lost attempts to try again (3)", &retries},
      {"--checkpoint", "PATH", "A file or folder to carry from one attempt to the next",
       &checkpoint},
      {"--priority", "N", "The order among your own jobs, higher first (0)", &priority},
      folder.option(),
  };
}

nodes::SubmitRequest JobOptions::request() const {
  if (command.empty() || command.front().empty()) {
    throw InputError("give the command after --, as in: gridmarket run -- uname -a");
  }
  if (command.size() == 1 && command.front().find(' ') < command.front().find('/')) {
    print_notice("no shell reads a command; for one, write: -- sh -c 'COMMAND'");
  }
  nodes::SubmitRequest request{
      .command_spec = {.command = command, .outputs = outputs, .sandbox = sandbox},
      .origin = std::filesystem::current_path()};
  read_terms_of_job(*this, request);
  for (const std::string& given : environment) {
    const std::string variable = variable_from(given);
    const std::size_t equals = variable.find('=');
    // Programs disagree on which of two values counts, so only the last is sent.
    std::erase_if(request.command_spec.environment, [&](const std::string& earlier) {
      return earlier.starts_with(variable.substr(0, equals + 1));
    });
    request.command_spec.environment.push_back(variable);
  }
  request.sellers = peers_named(on);
  request.plan.name = name.value_or("");
  request.after = split_lists(after, "--after: name at least one job");
  request.inputs_from = split_lists(inputs_from, "--input-from: name a job");
  if (keep_paths) {
    request.command_spec.folders = folders_for(outputs);
  }
  read_option("--output-dir", output_folder,
              [&](const std::string& text) { request.origin = made_output_folder(text); });
  return request;
}

}  // namespace gridmarket::cli
