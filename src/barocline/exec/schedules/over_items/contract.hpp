#pragma once

#include <barocline/core/layout.hpp>

namespace barocline::exec {

/// Calls `kernel(item)` for every index below `kernel.count`, in any order.
struct OverItems {};

template <class Kernel>
concept ItemKernel = requires(const Kernel& kernel, std::int64_t item) {
  { kernel.count } -> std::convertible_to<std::int64_t>;
  kernel(item);
};

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_items/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_items/cpu.hpp>
#endif
