#pragma once
// OverItems on the GPU: one thread per item.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_items/contract.hpp>

namespace barocline::exec::cuda {

template <class Kernel>
__global__ void __launch_bounds__(default_block_size)
    over_items(const __grid_constant__ Kernel kernel) {
  const std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item < kernel.count) kernel(item);
}

template <ItemKernel Kernel>
void run_schedule(OverItems, LaunchContext context, const Kernel& kernel) {
  constexpr std::int64_t threads = 128;
  if (kernel.count == 0) return;
  over_items<<<ceil_divide<std::int64_t>(kernel.count, threads), threads, 0, context.cuda_stream>>>(
      kernel);
  check_launch();
}

} // namespace barocline::exec::cuda
