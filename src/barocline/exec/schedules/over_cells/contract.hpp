#pragma once

#include <barocline/exec/launch_box.hpp>

namespace barocline::exec {

/// Calls `kernel(cell)` for every cell index below `kernel.cells`, in any order. Supports `InBox`.
struct OverCells {};

template <class Kernel>
concept CellKernel = requires(const Kernel& kernel, Index3 cell) {
  { kernel.cells } -> std::convertible_to<Index3>;
  kernel(cell);
};

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_cells/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_cells/cpu.hpp>
#endif
