#pragma once
// OverRagged on the GPU: one thread per cell, with an inner loop over the tracers.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/cuda/ragged_accessor.cuh>
#include <barocline/exec/schedules/over_ragged/contract.hpp>

namespace barocline::exec::cuda {

template <class Kernel>
__global__ void __launch_bounds__(default_block_size, 3)
    over_ragged(const __grid_constant__ Kernel kernel) {
  const int index = blockIdx.x * default_block_size + threadIdx.x;
  if (index >= kernel.ragged_grid.cells.count) return;
  const RaggedAccessor<typename Kernel::Real> site{
      kernel.ragged_grid, kernel.ragged_grid.cells.first + index, false, true};
  kernel(site, [&](const auto& compute_values) {
    for_each_tracer(0, kernel.count, compute_values, [&](int tracer, const auto& values) {
      constexpr int count = sizeof values / sizeof values[0];
      BAROCLINE_UNROLL
      for (int n = 0; n < count; ++n) *site.get_address(kernel.to, tracer * count + n) = values[n];
    });
  });
}

template <class Kernel>
  requires RaggedKernel<Kernel, RaggedAccessor<typename Kernel::Real>>
void run_schedule(OverRagged, LaunchContext context, const Kernel& kernel) {
  if (kernel.ragged_grid.cells.count == 0) return;
  over_ragged<<<ceil_divide(kernel.ragged_grid.cells.count, default_block_size), default_block_size,
                0, context.cuda_stream>>>(kernel);
  check_launch();
}

} // namespace barocline::exec::cuda
