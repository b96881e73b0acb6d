#pragma once
// OverSites on the GPU: a thread processes a few consecutive levels of one column.

#include <barocline/exec/cuda/column_tiling.cuh>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_sites/contract.hpp>

#include <algorithm>

namespace barocline::exec::cuda {

inline constexpr int site_tile_rows = 8;

template <class Kernel>
__global__ void __launch_bounds__(site_tile_rows* warp_size)
    over_sites(const __grid_constant__ Kernel kernel, ColumnTiling tiling) {
  const LevelRange levels = clip_levels(kernel, kernel.levels);
  const Index3 cell = tiling.get_first_cell(kernel, levels, blockIdx.y);
  if (!is_visited_column(kernel, cell)) return;
  const int end = ::min(cell.z + tiling.levels_per_block, levels.end);
  for (auto site = StencilAccessor<typename Kernel::Real>::make_at(kernel.layout, cell);
       site.level < end; site = site.shift_by(upward))
    kernel(site);
}

template <SiteKernel Kernel>
void run_schedule(OverSites, LaunchContext context, const Kernel& kernel) {
  constexpr int target_block_count = 2048, min_levels = 4, max_levels = 8;
  const LevelRange levels = clip_levels(kernel, kernel.levels);
  ColumnTiling tiling(get_column_box(kernel), site_tile_rows);
  if (levels.count() <= 0 || tiling.tile_count == 0) return;
  tiling.levels_per_block = std::clamp(
      levels.count() / ceil_divide(target_block_count, tiling.tile_count), min_levels, max_levels);
  over_sites<<<dim3(tiling.tile_count, tiling.count_chunks(levels)),
               dim3(warp_size, site_tile_rows), 0, context.cuda_stream>>>(kernel, tiling);
  check_launch();
}

} // namespace barocline::exec::cuda
