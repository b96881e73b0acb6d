#pragma once
// OverCells on the CPU: rows are distributed over threads, and the compiler vectorises along x.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/schedules/over_cells/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <CellKernel Kernel>
void run_schedule(OverCells /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const Index3 cells = clip_to_launch_box(kernel, {{}, kernel.cells}).cells;
  if (volume(cells) == 0) return;
  parallel_for(context.device, volume(cells) / cells.x, volume(cells), [&](auto first, auto last) {
    const Kernel local = kernel; // a local copy cannot alias the kernel's outputs
    const Index3 origin = clip_to_launch_box(local, {{}, local.cells}).start;
    for (auto row = first; row < last; ++row) {
      const Index3 start = origin + get_line_start<Axis::x>(cells, row);
#pragma omp simd
      for (int x = 0; x < cells.x; ++x) local(Index3{origin.x + x, start.y, start.z});
    }
  });
}

} // namespace barocline::exec::BAROCLINE_TARGET
