#include "cli/command_line.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cerrno>
#include <system_error>

#include "market/input_error.hpp"

namespace gridmarket::cli {
namespace {

void declare(CLI::App& app, const Option& option, bool* flag) {
  app.add_flag(option.name, *flag, option.help);
}

void declare(CLI::App& app, const Option& option, std::string* text) {
  app.add_option(option.name, *text, option.help)->type_name(option.value)->required();
}

void declare(CLI::App& app, const Option& option, std::vector<std::string>* list) {
  // Taken as raw results, because CLI11 would split a value that looks like "[a,b]".
  const auto keep = [list](const CLI::results_t& values) {
    *list = values;
    return true;
  };
  CLI::Option* declared = app.add_option(option.name, keep, option.help)->type_name(option.value);
  declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.repeats()) {
    declared->allow_extra_args()->required();
  }
}

template <class Value>
void declare(CLI::App& app, const Option& option, std::optional<Value>* target) {
  const auto keep = [target](const Value& value) { *target = value; };
  app.add_option_function<Value>(option.name, keep, option.help)->type_name(option.value);
}

template <class Named>
std::vector<std::string_view> names_of(const std::vector<Named>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Named& each : all) {
    names.emplace_back(each.name);
  }
  return names;
}

/// The list that takes all that follows "--", if the command has one.
std::vector<std::string>* trailing_list(const Command& command) {
  for (const Option& option : command.options) {
    auto* const* list = std::get_if<std::vector<std::string>*>(&option.target);
    if (list != nullptr && !option.is_named() && !option.repeats()) {
      return *list;
    }
  }
  return nullptr;
}

void refuse_extra(const Command& command, const std::string& extra) {
  const std::vector<std::string>* trailing = trailing_list(command);
  if (!extra.starts_with('-') || (trailing != nullptr && !extra.starts_with("--"))) {
    throw InputError(fmt::format("unexpected argument '{}'{}", extra,
                                 trailing != nullptr ? "; a command goes after --" : ""));
  }
  if (extra != "--") {
    std::vector<std::string_view> known = names_of(command.options);
    std::erase_if(known, [](std::string_view name) { return !name.starts_with('-'); });
    throw unknown("option", extra.substr(0, extra.find('=')), known);
  }
}

int parse_and_run(const Command& command, int argc, char** argv) {
  CLI::App app(command.summary, "gridmarket " + command.name);
  app.footer("Example:\n  " + command.example);
  app.allow_extras();
  for (const Option& option : command.options) {
    std::visit([&](auto* target) { declare(app, option, target); }, option.target);
  }
  std::vector<std::string>* const trailing = trailing_list(command);
  char** const end = argv + argc;
  char** const dashes = trailing != nullptr ? std::find(argv, end, std::string_view("--")) : end;
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see 'gridmarket {} --help'", error.what(), command.name));
  }
  for (const std::string& extra : app.remaining()) {
    refuse_extra(command, extra);
  }
  if (dashes != end) {
    trailing->insert(trailing->end(), dashes + 1, end);
  }
  return command.run();
}

void print_overview(std::FILE* stream, const std::vector<Command>& commands) {
  fmt::print(stream, "A peer-to-peer market for computing, simulated or real\n");
  fmt::print(stream, "Usage: gridmarket COMMAND [OPTIONS], or --help, or --version\n\n");
  for (const Command& command : commands) {
    fmt::print(stream, "  {:<14}{}\n", command.name, command.summary);
  }
  fmt::print(stream, "\nExample:\n  gridmarket sim examples/dirssg.toml --out out\n");
}

/// Otherwise the next file to be opened would take a closed stream's place, and get its output.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const int useless_mode = stream == STDIN_FILENO ? O_WRONLY : O_RDONLY;
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", useless_mode) != stream) {
      throw std::system_error(errno, std::generic_category(), "/dev/null");
    }
  }
}

int dispatch(const std::vector<Command>& commands, int argc, char** argv) {
  if (argc < 2) {
    print_overview(stderr, for_people(commands));
    return kBadInput;
  }
  const std::string_view name = argv[1];
  if (name == "--help" || name == "-h" || name == "help") {
    print_overview(stdout, for_people(commands));
    return kSuccess;
  }
  if (name == "--version") {
    fmt::print("gridmarket {}\n", GRIDMARKET_VERSION);
    return kSuccess;
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    throw unknown("command", name, names_of(for_people(commands)));
  }
  return parse_and_run(*command, argc - 1, argv + 1);
}

}  // namespace

int run_command_line(const std::vector<Command>& commands, int argc, char** argv) {
  try {
    fill_closed_streams();
    const int code = dispatch(commands, argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return code;
  } catch (const InputError& error) {
    std::fprintf(stderr, "gridmarket: %s\n", error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gridmarket: %s\n", error.what());
    return kFailure;
  }
}

}  // namespace gridmarket::cli
