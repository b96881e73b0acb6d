#pragma once
// DownAndUp on the CPU: a thread sweeps a batch of rows down and up, with SIMD along x.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/row_loop.hpp>
#include <barocline/exec/cpu/scratch.hpp>
#include <barocline/exec/schedules/down_and_up/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <SweepDirection direction, class Kernel, class Value>
[[gnu::flatten]] void sweep_rows(const Kernel& shared_kernel, int y, int rows,
                                 Value* carry_values) {
  constexpr int prefetch_level_count = 2;
  const Kernel kernel = shared_kernel;
  const int cells = kernel.layout.cells.x;
  const int vector_count = ceil_divide(cells, Value::width);
  std::fill_n(carry_values, rows * vector_count, Value(0));
  for (int n = 0; n < kernel.levels.count(); ++n) {
    const int z =
        direction == SweepDirection::up ? kernel.levels.begin + n : kernel.levels.end - 1 - n;
    for (int row = 0; row < rows; ++row)
      for_each_vector<typename Kernel::Real>(
          kernel.layout, {0, y + row, z}, cells,
          [&](const auto& site, int vector_index) BAROCLINE_LAMBDA {
            if constexpr (direction == SweepDirection::down) {
              // The level pitch is too large for the hardware prefetcher.
              const std::int64_t offset = site.shift_by({0, 0, -prefetch_level_count}).offset;
              __builtin_prefetch(get_sweep_input(kernel, direction) + offset);
              __builtin_prefetch(kernel.values + offset, 1);
            }
            Value& carry = carry_values[row * vector_count + vector_index];
            const Value weight = kernel.load_weight(site);
            Value value = site.reload(get_sweep_input(kernel, direction));
            if constexpr (HasSweepSource<Kernel> && direction == SweepDirection::down)
              value = value + kernel.load_source(site, y + row);
            carry =
                fma(kernel.template compute_link<direction>(z, weight), carry,
                    direction == SweepDirection::down ? kernel.scale_value(value, weight) : value);
            site.store(kernel.values, carry);
          });
  }
}

template <RecurrenceKernel Kernel>
void run_schedule(DownAndUp /*schedule*/, LaunchContext context, const Kernel& kernel) {
  using Value = SimdVector<typename Kernel::Real>;
  // Cells per level and batch: few enough to remain in the cache for the upward sweep.
  constexpr int cells_per_batch = 256;
  const Index3 cells = kernel.layout.cells;
  if (count_visited_cells(kernel) <= 0) return;
  const int rows = ceil_divide(cells_per_batch, cells.x);
  parallel_for(context.device, cells.y, count_visited_cells(kernel), [&](auto first, auto last) {
    auto* carry_values = get_thread_scratch<Value>(rows * ceil_divide(cells.x, Value::width));
    for (int y = static_cast<int>(first); y < last; y += rows) {
      const int count = std::min(rows, static_cast<int>(last) - y);
      sweep_rows<SweepDirection::down>(kernel, y, count, carry_values);
      sweep_rows<SweepDirection::up>(kernel, y, count, carry_values);
    }
  });
}

} // namespace barocline::exec::BAROCLINE_TARGET
