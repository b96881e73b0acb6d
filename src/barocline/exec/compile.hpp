#pragma once
// For the source files that list kernels. CMake compiles each once per target, with
// BAROCLINE_TARGET defined. In such a file the contract of a schedule also includes its back end
// for that target.

#include <barocline/exec/device.hpp>

#ifdef __CUDACC__
#include <barocline/exec/cuda/launch.cuh>
#else
#include <barocline/exec/cpu/launch.hpp>
#endif

namespace barocline::exec {

template <Target target, class Kernel>
typename Kernel::Result launch_kernel(Device& device, const Kernel& kernel, Stream& stream) {
  return run_schedule(typename Kernel::Schedule{}, BAROCLINE_TARGET::LaunchContext(device, stream),
                      kernel);
}

} // namespace barocline::exec

/// Instantiates a kernel type for the current target. Use it in the global namespace.
#define BAROCLINE_KERNEL(...)                                                                      \
  template __VA_ARGS__::Result                                                                     \
  barocline::exec::launch_kernel<barocline::exec::Target::BAROCLINE_TARGET>(                       \
      barocline::exec::Device&, const __VA_ARGS__&, barocline::exec::Stream&);
