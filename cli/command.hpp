// A subcommand as data: its help, its options and what it does.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gridmarket::cli {

enum ExitCode { kSuccess = 0, kFailure = 1, kBadInput = 2 };

struct Option {
  /// Where the parsed value is stored. A bool is a flag, a plain string is required, and a vector
  /// gathers every use of an option or all the remaining arguments.
  using Target =
      std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<std::int64_t>*,
                   std::optional<double>*, std::vector<std::string>*>;

  /// "--seed", or "SCENARIO" for an argument by position.
  std::string name;
  /// What stands for the value in help, such as "N".
  std::string value;
  std::string help;
  Target target;

  bool is_named() const { return name.starts_with('-'); }
  /// "ID..." takes one or more arguments, which need no "--" before them.
  bool repeats() const { return name.ends_with("..."); }
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// Returns the exit code. This function object owns the values that `options` point to.
  std::function<int()> run;
  /// True for a command that only gridmarket runs. Help, suggestions and the manual leave it out.
  bool hidden = false;
};

inline std::vector<Command> for_people(std::vector<Command> commands) {
  std::erase_if(commands, std::mem_fn(&Command::hidden));
  return commands;
}

}  // namespace gridmarket::cli
