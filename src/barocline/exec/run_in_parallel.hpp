#pragma once

#include <exception>
#include <functional>
#include <vector>

namespace barocline::exec {

/// Calls `task(n)` for each n below `task_count` on host threads. Rethrows the exception of the
/// lowest n.
inline void run_in_parallel(int thread_count, int task_count,
                            const std::function<void(int)>& task) {
  std::vector<std::exception_ptr> exceptions(task_count);
#pragma omp parallel for schedule(dynamic) num_threads(thread_count)
  for (int n = 0; n < task_count; ++n) try {
      task(n);
    } catch (...) {
      exceptions[n] = std::current_exception();
    }
  for (const std::exception_ptr& exception : exceptions)
    if (exception) std::rethrow_exception(exception);
}

} // namespace barocline::exec
