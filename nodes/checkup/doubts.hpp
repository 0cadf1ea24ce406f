// Settings that a node can start with, but that are probably not what its owner meant.
#pragma once

#include "nodes/hosting/premises.hpp"

namespace gridmarket::nodes {

std::vector<std::string> doubts_about(const Premises& premises);

}  // namespace gridmarket::nodes
