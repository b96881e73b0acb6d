#pragma once
// Reduction on the GPU: one partial result per block, then one block that reduces those.

#include <barocline/exec/cuda/cell_loop.cuh>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/reduction/contract.hpp>

#include <cub/block/block_reduce.cuh>

namespace barocline::exec::cuda {

template <class Result>
__device__ void store_block_total(const Result& thread_result, Result* total) {
  using BlockReduce = cub::BlockReduce<Result, default_block_size>;
  __shared__ typename BlockReduce::TempStorage scratch;
  const Result block_result =
      BlockReduce(scratch).Reduce(thread_result, [](Result a, const Result& b) {
        a.add_partial_result(b);
        return a;
      });
  if (threadIdx.x == 0) *total = block_result;
}

template <class Kernel>
__global__ void __launch_bounds__(default_block_size)
    reduce_cells(const __grid_constant__ Kernel kernel, typename Kernel::Result* partial_results) {
  auto thread_result = Kernel::Result::make_identity();
  for_each_cell(kernel.layout.cells, [&](Index3 cell) {
    const auto totals =
        kernel(CellAccessor<typename Kernel::Real>{kernel.layout.offset(cell), cell.z});
    for (int n = 0; n < Kernel::sum_count; ++n)
      thread_result.add_term(n, totals.sums[n], kernel.rounders);
    for (int n = 0; n < Kernel::maximum_count; ++n) thread_result.add_maximum(n, totals.maxima[n]);
  });
  store_block_total(thread_result, partial_results + blockIdx.x);
}

template <class Result>
__global__ void __launch_bounds__(default_block_size)
    reduce_partials(Result* partial_results, int count) {
  Result thread_result = Result::make_identity();
  for (int n = threadIdx.x; n < count; n += default_block_size)
    thread_result.add_partial_result(partial_results[n]);
  store_block_total(thread_result, partial_results + count);
}

template <ReductionKernel Kernel>
typename Kernel::Result run_schedule(Reduction, LaunchContext context, const Kernel& kernel) {
  using Result = typename Kernel::Result;
  static_assert((max_cell_block_count + 1) * sizeof(Result) <= GpuDevice::workspace_bytes);
  auto* partial_results = static_cast<Result*>(context.device.workspace);
  const int blocks = count_cell_blocks(kernel.layout.cells);
  reduce_cells<<<blocks, default_block_size, 0, context.cuda_stream>>>(kernel, partial_results);
  reduce_partials<<<1, default_block_size, 0, context.cuda_stream>>>(partial_results, blocks);
  check_launch();
  Result result;
  context.device.copy(Direction::to_host, &result, partial_results + blocks, sizeof result,
                      context.stream);
  return result;
}

} // namespace barocline::exec::cuda
