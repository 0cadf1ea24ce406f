// The runner's program, which travels inside this one so that an installation is a single file.
#pragma once

namespace gridmarket::nodes {

/// A sealed file in memory that can be executed.
int runner_program();

}  // namespace gridmarket::nodes
