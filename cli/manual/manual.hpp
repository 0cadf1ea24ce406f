// The man page and the shells' completions, made from the commands' own declarations.
#pragma once

#include "cli/command.hpp"

namespace gridmarket::cli {

std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);
std::string fish_completion(const std::vector<Command>& commands);

}  // namespace gridmarket::cli
