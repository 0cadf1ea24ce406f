// The system calls that would reach past the sandbox's namespaces, or hinder its runner.
#pragma once

#include <string>

namespace gridmarket::nodes {

/// A seccomp program that refuses them.
const std::string& syscall_filter();

}  // namespace gridmarket::nodes
