#include <barocline/cli/signals.hpp>

namespace barocline::cli {

const std::atomic<bool>& install_stop_handlers() {
  static std::atomic<bool> is_stop_requested = false;
  for (const int signal : stop_signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = [](int) {
      is_stop_requested = true;
      // The same signal may have ended a `tee` that reads the progress lines.
      std::signal(SIGPIPE, SIG_IGN);
    };
    // A second Ctrl-C terminates the process immediately.
    action.sa_flags = signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  std::signal(SIGXFSZ, SIG_IGN); // exceeding RLIMIT_FSIZE then fails the write, like a full disk
  return is_stop_requested;
}

} // namespace barocline::cli
