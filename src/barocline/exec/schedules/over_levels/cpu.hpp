#pragma once
// OverLevels on the CPU: levels are distributed over threads.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/row_loop.hpp>
#include <barocline/exec/schedules/over_levels/contract.hpp>

#include <limits>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Kernel> [[gnu::flatten]] void reduce_level(const Kernel& kernel, int z) {
  using Real = typename Kernel::Real;
  using Value = SimdVector<Real>;
  constexpr int sums = Kernel::sum_count;
  constexpr int count = sums + Kernel::maximum_count;
  constexpr Real negative_infinity = -std::numeric_limits<Real>::infinity();
  const Index3 cells = kernel.layout.cells;
  const Value lanes = Value::generate([](int lane) { return static_cast<Real>(lane); });
  double* totals = kernel.totals + std::ptrdiff_t{z - kernel.levels.begin} * count;
  for (int n = 0; n < count; ++n) totals[n] = n < sums ? 0 : negative_infinity;
  for (int y = 0; y < cells.y; ++y) {
    std::array<Value, count> row;
    for (int n = 0; n < count; ++n) row[n] = Value(n < sums ? 0 : negative_infinity);
    for_each_vector<Real>(
        kernel.layout, {0, y, z}, cells.x,
        [&](const auto& site, int vector_index) BAROCLINE_LAMBDA {
          const auto is_inside =
              lanes < Value(static_cast<Real>(cells.x - vector_index * Value::width));
          const auto terms = kernel(site);
          for (int n = 0; n < sums; ++n)
            row[n] = row[n] + select(is_inside, terms.sums[n], Value(0));
          for (int n = sums; n < count; ++n)
            row[n] =
                max(row[n], select(is_inside, terms.maxima[n - sums], Value(negative_infinity)));
        });
    for (int n = 0; n < count; ++n)
      for (int lane = 0; lane < Value::width; ++lane)
        totals[n] = n < sums ? totals[n] + row[n].lanes[lane]
                             : std::max<double>(totals[n], row[n].lanes[lane]);
  }
}

template <LevelKernel Kernel>
void run_schedule(OverLevels /*schedule*/, LaunchContext context, const Kernel& kernel) {
  parallel_for(context.device, kernel.levels.count(), count_visited_cells(kernel),
               [&](auto first, auto last) {
                 for (auto n = first; n < last; ++n)
                   reduce_level(kernel, kernel.levels.begin + static_cast<int>(n));
               });
}

} // namespace barocline::exec::BAROCLINE_TARGET
