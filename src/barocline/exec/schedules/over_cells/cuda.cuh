#pragma once
// OverCells on the GPU.

#include <barocline/exec/cuda/cell_loop.cuh>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_cells/contract.hpp>

namespace barocline::exec::cuda {

template <class Kernel>
__global__ void __launch_bounds__(default_block_size)
    over_cells(const __grid_constant__ Kernel kernel) {
  const Box box = clip_to_launch_box(kernel, {{}, kernel.cells});
  for_each_cell(box.cells, [&](Index3 cell) { kernel(box.start + cell); });
}

template <CellKernel Kernel>
void run_schedule(OverCells, LaunchContext context, const Kernel& kernel) {
  const Index3 cells = clip_to_launch_box(kernel, {{}, kernel.cells}).cells;
  if (volume(cells) == 0) return;
  over_cells<<<count_cell_blocks(cells), default_block_size, 0, context.cuda_stream>>>(kernel);
  check_launch();
}

} // namespace barocline::exec::cuda
