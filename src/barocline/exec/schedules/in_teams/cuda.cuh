#pragma once
// InTeams on the GPU: eight threads of a warp per item.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/in_teams/contract.hpp>

namespace barocline::exec::cuda {

/// Has the members of `SerialTeam`.
struct WarpTeam {
  static constexpr int size = 8, lanes = 1;

  int member;

  __device__ unsigned get_member_mask() const {
    return ((1U << size) - 1) << (threadIdx.x % warp_size - member);
  }

  __device__ double sum(double value) const {
    for (int distance = size / 2; distance > 0; distance /= 2)
      value += __shfl_down_sync(get_member_mask(), value, distance, size);
    return value;
  }
};

template <class Kernel>
__global__ void __launch_bounds__(default_block_size)
    in_teams(const __grid_constant__ Kernel kernel) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * default_block_size + threadIdx.x;
  if (thread / WarpTeam::size < kernel.count)
    kernel(thread / WarpTeam::size, WarpTeam{static_cast<int>(thread % WarpTeam::size)});
}

template <TeamKernel Kernel>
void run_schedule(InTeams, LaunchContext context, const Kernel& kernel) {
  if (kernel.count == 0) return;
  in_teams<<<ceil_divide<std::int64_t>(kernel.count * WarpTeam::size, default_block_size),
             default_block_size, 0, context.cuda_stream>>>(kernel);
  check_launch();
}

} // namespace barocline::exec::cuda
