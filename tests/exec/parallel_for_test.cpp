#include "support/draw_integer.hpp"
#include "support/support.hpp"
#include <barocline/exec/cpu/parallel_for.hpp>

#include <atomic>
#include <omp.h>

namespace barocline::test {
namespace {

bool is_each_task_run_once(const exec::Device& device, int task_count, std::int64_t cell_count) {
  std::vector<std::atomic<int>> run_counts(task_count);
  exec::parallel_for(device, task_count, cell_count, [&](std::int64_t first, std::int64_t last) {
    for (; first < last; ++first) ++run_counts.at(first);
  });
  return std::ranges::all_of(run_counts, [](int count) { return count == 1; });
}

TEST(ParallelFor, RunsEachTaskOnce) {
  EXPECT_TRUE(rc::check([] {
    const auto cpu = exec::open_cpu(draw_integer(1, 9));
    const int task_count = draw_integer(0, *rc::gen::element(10, 3000));
    RC_ASSERT(
        is_each_task_run_once(*cpu, task_count, std::int64_t{task_count} << draw_integer(0, 16)));
  }));
}

TEST(ParallelFor, RunsEachTaskOnceWithFewerThreadsThanRequested) {
  const auto cpu = exec::open_cpu(4);
  const int max_active_levels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);
  for (const std::int64_t cell_count : {5000, 5000000})
    EXPECT_TRUE(is_each_task_run_once(*cpu, 100, cell_count));
  omp_set_max_active_levels(max_active_levels);
}

} // namespace
} // namespace barocline::test
