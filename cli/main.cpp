#include "cli/command_line.hpp"
#include "cli/commands.hpp"

int main(int argc, char** argv) {
  return gridmarket::cli::run_command_line(gridmarket::cli::all_commands(), argc, argv);
}
