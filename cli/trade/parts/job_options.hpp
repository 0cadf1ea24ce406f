// The options that `run` and `submit` share, and the request that they make.
#pragma once

#include "cli/trade/parts/node_folder.hpp"
#include "formats/text/numbers.hpp"
#include "market/input_error.hpp"
#include "nodes/control/job_requests.hpp"

namespace gridmarket::cli {

/// Runs `read` on the option's value if it was given, and names the option in its errors.
template <class Read>
void read_option(std::string_view name, const std::optional<std::string>& text, Read read) {
  try {
    if (text) {
      read(*text);
    }
  } catch (const InputError& error) {
    throw error.at(name);
  }
}

template <formats::Parsable Value>
void parse_option(std::string_view name, const std::optional<std::string>& text, Value& value,
                  formats::Range range = {}) {
  read_option(name, text,
              [&](const std::string& word) { formats::parse_into(word, value, range); });
}

/// The names in each use of --on. Throws InputError.
std::vector<std::string> peers_named(const std::vector<std::string>& on);

struct JobOptions {
  std::vector<Option> options();
  /// For one task, without its files, which JobInputs adds. Throws InputError.
  nodes::SubmitRequest request() const;

  FolderOption folder;
  nodes::SandboxSpec sandbox;
  std::optional<std::string> cores;
  std::optional<std::string> gpus;
  std::optional<std::string> memory;
  std::optional<std::string> time;
  std::optional<std::string> deadline;
  std::optional<std::string> budget;
  std::optional<std::string> bid;
  std::optional<std::string> require;
  std::optional<std::string> reservation;
  std::optional<std::string> retries;
  std::optional<std::string> priority;
  std::optional<std::string> checkpoint;
  std::optional<std::string> standard_input;
  std::optional<std::string> name;
  std::optional<std::string> output_folder;
  std::optional<std::string> image;
  std::vector<std::string> shared;
  std::vector<std::string> with;
  bool keep_paths = false;
  std::vector<std::string> after;
  std::vector<std::string> inputs_from;
  std::vector<std::string> on;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> environment;
  std::vector<std::string> command;
};

}  // namespace gridmarket::cli
