#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace barocline::cli {

/// The signals on which a run writes a checkpoint and stops, in the command and in Python.
inline constexpr std::array stop_signals{SIGINT, SIGTERM, SIGUSR1, SIGHUP};

/// Installs handlers for `stop_signals`, and returns the flag that they set. SIGHUP stays ignored
/// under nohup.
const std::atomic<bool>& install_stop_handlers();

} // namespace barocline::cli
