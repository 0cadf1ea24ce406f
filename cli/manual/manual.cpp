// `gridmarket manual`: writes the files that describe the commands, for the build to install.
#include "cli/manual/manual.hpp"

#include <fmt/os.h>

#include <memory>

#include "cli/commands.hpp"

namespace gridmarket::cli {
namespace {

int write_manual(const std::string& folder) {
  const std::vector<Command> commands = for_people(all_commands());
  fmt::output_file(folder + "/gridmarket.1").print("{}", man_page(commands));
  fmt::output_file(folder + "/gridmarket.bash").print("{}", bash_completion(commands));
  fmt::output_file(folder + "/gridmarket.fish").print("{}", fish_completion(commands));
  return kSuccess;
}

}  // namespace

Command manual_command() {
  const auto folder = std::make_shared<std::string>();
  return {.name = "manual",
          .summary = "Write the man page and the shells' completions",
          .example = "gridmarket manual build",
          .options = {{"DIR", "", "The folder for them", folder.get()}},
          .run = [folder] { return write_manual(*folder); },
          .hidden = true};
}

}  // namespace gridmarket::cli
