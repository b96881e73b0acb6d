#pragma once
// Reduction on the CPU: one accumulator per SIMD lane and range of rows.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/simd_vector.hpp>
#include <barocline/exec/schedules/reduction/contract.hpp>

#include <algorithm>

namespace barocline::exec::BAROCLINE_TARGET {

/// `count` consecutive cells of one row. The last cell is replicated into any unused lanes.
template <class Real> struct RowAccessor {
  using Value = SimdVector<Real>;
  std::int64_t offset;
  int level;
  int count;

  BAROCLINE_INLINE Value load(const Real* field) const {
    if (count >= Value::width) return Value::load(field + offset);
    return Value::generate([&](int lane) { return field[offset + std::min(lane, count - 1)]; });
  }
};

template <class Kernel>
[[gnu::flatten]] auto reduce_rows(const Kernel& kernel, std::int64_t first, std::int64_t last) {
  using Real = typename Kernel::Real;
  using Value = SimdVector<Real>;
  using Doubles = SimdVector<double>;
  const Index3 cells = kernel.layout.cells;
  const Value lanes = Value::generate([](int lane) { return static_cast<Real>(lane); });
  auto accumulator = ReproducibleAccumulator<Kernel::sum_count, 0, Doubles>::make_identity();
  std::array<Value, Kernel::maximum_count> maxima;
  maxima.fill(-std::numeric_limits<Real>::infinity());
  for (auto row = first; row < last; ++row) {
    const Index3 start = get_line_start<Axis::x>(cells, row);
    const std::int64_t offset = kernel.layout.offset(start);
    for (int x = 0; x < cells.x; x += Value::width) {
      const int count = std::min(Value::width, cells.x - x);
      const auto totals = kernel(RowAccessor<Real>{offset + x, start.z, count});
      for (int n = 0; n < Kernel::maximum_count; ++n) maxima[n] = max(maxima[n], totals.maxima[n]);
      BAROCLINE_UNROLL
      for (int n = 0; n < Kernel::sum_count; ++n) {
        const Value terms =
            select(lanes < Value(static_cast<Real>(count)), totals.sums[n], Value(0));
        BAROCLINE_UNROLL
        for (int part = 0; part < Value::width; part += Doubles::width)
          accumulator.add_term(
              n, Doubles::generate([&](int lane) -> double { return terms.lanes[part + lane]; }),
              kernel.rounders);
      }
    }
  }
  auto result = Kernel::Result::make_identity();
  for (int n = 0; n < Kernel::maximum_count; ++n)
    for (int lane = 0; lane < Value::width; ++lane) result.add_maximum(n, maxima[n].lanes[lane]);
  for (int lane = 0; lane < Doubles::width; ++lane) {
    for (int n = 0; n < parts_per_sum * Kernel::sum_count; ++n)
      result.parts[n] += accumulator.parts[n].lanes[lane];
    for (int n = 0; n < Kernel::sum_count; ++n)
      result.add_maximum(Kernel::maximum_count + n, accumulator.maxima[n].lanes[lane]);
  }
  return result;
}

template <ReductionKernel Kernel>
typename Kernel::Result run_schedule(Reduction /*schedule*/, LaunchContext context,
                                     const Kernel& kernel) {
  using Result = typename Kernel::Result;
  const Index3 cells = kernel.layout.cells;
  Result result = Result::make_identity();
  parallel_for(context.device, volume(cells) / cells.x, volume(cells), [&](auto first, auto last) {
    const Result thread_result = reduce_rows(kernel, first, last);
#pragma omp critical
    result.add_partial_result(thread_result);
  });
  return result;
}

} // namespace barocline::exec::BAROCLINE_TARGET
