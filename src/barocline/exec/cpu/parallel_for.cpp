#include <barocline/exec/cpu/parallel_for.hpp>

#include <algorithm>
#include <atomic>
#include <omp.h>
#include <vector>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace barocline::exec {
namespace {

/// Sets flush-to-zero for its lifetime: decaying signals produce subnormals, which are slow on x86.
class FlushDenormals {
#ifdef __SSE2__
public:
  FlushDenormals() { _mm_setcsr(saved_csr_ | flush_results | flush_operands); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_csr_); }

private:
  static constexpr unsigned flush_results = 0x8000, flush_operands = 0x0040;
  unsigned saved_csr_ = _mm_getcsr();
#endif
};

/// The remaining tasks of one thread, aligned to avoid false sharing.
struct alignas(64) TaskPartition {
  std::atomic<std::int64_t> next;
  std::int64_t end = 0;

  /// Claims a third of the remaining tasks at a time (guided scheduling).
  template <class Work>
  void process_remaining(std::int64_t min_range_length, const Work& process_range) {
    for (std::int64_t first = next; first < end;) {
      const std::int64_t last =
          std::min(end, first + std::max(min_range_length, (end - first) / 3));
      if (!next.compare_exchange_weak(first, last)) continue;
      process_range(first, last);
      first = last;
    }
  }
};

} // namespace

void parallel_for(const Device& device, std::int64_t task_count, std::int64_t cell_count,
                  const std::function<void(std::int64_t, std::int64_t)>& process_range) {
  constexpr std::int64_t min_cells_per_thread = 1024;
  constexpr std::int64_t min_cells_per_range = 8192;
  constexpr std::int64_t max_ranges_per_thread = 32;
  const auto thread_count = static_cast<int>(std::min(
      {std::int64_t{device.threads()}, task_count, ceil_divide(cell_count, min_cells_per_thread)}));
  if (thread_count <= 1) {
    [[maybe_unused]] const FlushDenormals flush;
    if (task_count > 0) process_range(0, task_count);
    return;
  }
  const auto ranges_per_thread = std::clamp<std::int64_t>(
      cell_count / thread_count / min_cells_per_range, 1, max_ranges_per_thread);
  const std::int64_t min_range_length = ceil_divide(task_count, thread_count * ranges_per_thread);
  std::vector<TaskPartition> partitions(thread_count);
  for (int n = 0; n < thread_count; ++n) {
    partitions[n].next.store(task_count * n / thread_count, std::memory_order_relaxed);
    partitions[n].end = task_count * (n + 1) / thread_count;
  }
#pragma omp parallel num_threads(thread_count)
  {
    [[maybe_unused]] const FlushDenormals flush;
    // With one range per thread, stealing is needed only if OpenMP provided fewer threads than
    // requested.
    const int partition_count =
        ranges_per_thread > 1 || omp_get_num_threads() < thread_count ? thread_count : 1;
    for (int n = 0; n < partition_count; ++n)
      partitions[(omp_get_thread_num() + n) % thread_count].process_remaining(min_range_length,
                                                                              process_range);
  }
}

} // namespace barocline::exec
