#pragma once
// OverLevels on the GPU: several blocks per level, whose partial results a second kernel reduces.

#include <barocline/core/box.hpp>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_levels/contract.hpp>

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <limits>

namespace barocline::exec::cuda {

template <class Kernel> __device__ double combine_totals(int n, double a, double b) {
  return n < Kernel::sum_count ? a + b : max(a, b);
}

template <class Kernel>
__global__ void __launch_bounds__(default_block_size)
    reduce_levels(const __grid_constant__ Kernel kernel) {
  constexpr int sums = Kernel::sum_count;
  constexpr int count = sums + Kernel::maximum_count;
  std::array<double, count> thread_totals;
  BAROCLINE_UNROLL
  for (int n = 0; n < count; ++n)
    thread_totals[n] = n < sums ? 0 : -std::numeric_limits<double>::infinity();
  const Index3 cells = kernel.layout.cells;
  for (unsigned column = blockIdx.y * default_block_size + threadIdx.x;;
       column += gridDim.y * default_block_size) {
    Index3 cell = get_line_start<Axis::z>(cells, column);
    if (cell.y >= cells.y) break;
    cell.z = kernel.levels.begin + blockIdx.x;
    const auto terms = kernel(StencilAccessor<typename Kernel::Real>::make_at(kernel.layout, cell));
    BAROCLINE_UNROLL
    for (int n = 0; n < count; ++n)
      thread_totals[n] = combine_totals<Kernel>(n, thread_totals[n],
                                                n < sums ? terms.sums[n] : terms.maxima[n - sums]);
  }
  using BlockReduce = cub::BlockReduce<double, default_block_size>;
  __shared__ typename BlockReduce::TempStorage scratch;
  BAROCLINE_UNROLL
  for (int n = 0; n < count; ++n) {
    const double block_total = BlockReduce(scratch).Reduce(
        thread_totals[n], [n](double a, double b) { return combine_totals<Kernel>(n, a, b); });
    if (threadIdx.x == 0)
      kernel.partial[(blockIdx.x * gridDim.y + blockIdx.y) * count + n] = block_total;
    __syncthreads();
  }
}

template <class Kernel>
__global__ void reduce_level_partials(const double* partial, int partial_count, double* totals) {
  const int count = blockDim.x;
  const double* first = partial + blockIdx.x * partial_count * count + threadIdx.x;
  double total = *first;
  for (int partial_index = 1; partial_index < partial_count; ++partial_index)
    total = combine_totals<Kernel>(threadIdx.x, total, first[partial_index * count]);
  totals[blockIdx.x * count + threadIdx.x] = total;
}

template <LevelKernel Kernel>
void run_schedule(OverLevels, LaunchContext context, const Kernel& kernel) {
  const std::int64_t columns = volume({kernel.layout.cells.x, kernel.layout.cells.y, 1});
  const auto partial_count = static_cast<int>(std::min<std::int64_t>(
      Kernel::max_partial_count, ceil_divide<std::int64_t>(columns, 4 * default_block_size)));
  const int levels = kernel.levels.count();
  reduce_levels<<<dim3(levels, partial_count), default_block_size, 0, context.cuda_stream>>>(
      kernel);
  reduce_level_partials<Kernel>
      <<<levels, Kernel::sum_count + Kernel::maximum_count, 0, context.cuda_stream>>>(
          kernel.partial, partial_count, kernel.totals);
  check_launch();
}

} // namespace barocline::exec::cuda
