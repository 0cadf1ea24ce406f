// Parses the command line, runs the chosen command, and turns its errors into exit codes.
#pragma once

#include <vector>

#include "cli/command.hpp"

namespace gridmarket::cli {

int run_command_line(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace gridmarket::cli
