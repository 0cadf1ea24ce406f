// Ctrl-C and SIGTERM, taken in an orderly way.
#pragma once

namespace gridmarket::cli {

/// Keeps them for `await_stop_signal`, and makes a closed pipe or a full file an error and no
/// signal. Call it before any thread starts.
void hold_signals();
void await_stop_signal();
/// As if one had come.
void raise_stop_signal();

}  // namespace gridmarket::cli
