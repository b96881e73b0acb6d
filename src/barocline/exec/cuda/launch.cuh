#pragma once

#include <barocline/exec/cuda/gpu.cuh>

namespace barocline::exec::cuda {

inline constexpr int warp_size = 32;
/// Threads per block in the schedules that have no tuning of their own.
inline constexpr int default_block_size = 256;

/// The argument of `run_schedule` by which argument-dependent lookup selects this target.
struct LaunchContext {
  GpuDevice& device;
  Stream& stream;
  cudaStream_t cuda_stream;

  LaunchContext(Device& gpu, Stream& launch_stream)
      : device(static_cast<GpuDevice&>(gpu)), stream(launch_stream),
        cuda_stream(get_cuda_stream(launch_stream)) {}
};

inline void check_launch() { check_status(cudaGetLastError(), "kernel launch"); }

} // namespace barocline::exec::cuda
