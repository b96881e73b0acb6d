// Process-wide state of the module: interpreter exit with running threads, and signal handlers.

#include <barocline/cli/model_registry.hpp>
#include <barocline/cli/signals.hpp>
#include <barocline/python/bindings.hpp>
#include <barocline/run/compression.hpp>
#include <barocline/run/export.hpp>

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <thread>

namespace barocline::python {
namespace {

std::atomic<int> active_call_count = 0;
std::atomic<std::thread::id> exiting_thread;
std::atomic<int> native_signal = 0;
std::atomic<bool> has_native_signal = false;

/// Waits for the engine calls of all other threads, and rejects their later ones.
void begin_interpreter_exit() {
  exiting_thread = std::this_thread::get_id();
  const nb::gil_scoped_release release;
  while (active_call_count > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void record_signal(int signal) {
  native_signal = signal;
  has_native_signal = true;
}

/// Replaces the default action of the stop signals by `record_signal`, or restores it. Unlike
/// Python's `signal.signal`, it works in any thread.
void set_native_handlers(bool enabled) {
  for (const int signal : cli::stop_signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != (enabled ? SIG_DFL : record_signal)) continue;
    action.sa_handler = enabled ? record_signal : SIG_DFL;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

} // namespace

// The GIL is held at each change of the count, so a call is either counted or rejected.
EngineCall::EngineCall() {
  if (const std::thread::id exiting = exiting_thread;
      exiting != std::thread::id{} && exiting != std::this_thread::get_id())
    throw InterpreterExit();
  ++active_call_count;
  release_.emplace();
}

EngineCall::~EngineCall() {
  release_.reset();
  --active_call_count;
}

void bind_process(nb::module_& module) {
  // A forked child has none of its parent's other threads.
  pthread_atfork(nullptr, nullptr, [] { active_call_count = 0; });
  module.attr("stop_signals") = nb::cast(cli::stop_signals);
  module.def("begin_interpreter_exit", begin_interpreter_exit);
  module.def("compress", [](const std::filesystem::path& directory) {
    run::compress_run(directory, has_native_signal);
  });
  module.def("export_run", [](const std::filesystem::path& directory,
                              const std::optional<std::filesystem::path>& out, bool overwrite) {
    const run::ExportResult result = run::export_run({directory, out.value_or(""), overwrite},
                                                     cli::get_model_types(), has_native_signal);
    return std::pair(result.directory, result.notes);
  });
  module.def("set_native_handlers", set_native_handlers);
  module.def("get_native_signal", [] { return native_signal.load(); });
}

} // namespace barocline::python
