#pragma once
// The mapping of threads to cells that OverSites and OverFaces share.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/stencil_kernel.hpp>

namespace barocline::exec::cuda {

inline constexpr Index3 upward{0, 0, 1};

/// A block has one warp per row of a tile, and iterates over a chunk of `levels_per_block` levels.
/// Tiles start at multiples of the warp size along x, so that loads stay aligned in a launch box.
struct ColumnTiling {
  int tiles_along_x, tile_count, levels_per_block = 1;

  /// `box` is the kernel's `get_column_box`. An empty one has no tiles.
  ColumnTiling(const Box& box, int row_count)
      : tiles_along_x(
            box.cells.x > 0 ? ceil_divide(align_box_start(box, warp_size).cells.x, warp_size) : 0),
        tile_count(tiles_along_x * ceil_divide(box.cells.y, row_count)) {}

  __host__ __device__ int count_chunks(LevelRange levels) const {
    return ceil_divide(levels.count(), levels_per_block);
  }

  /// The calling thread's lowest cell in chunk number `chunk` of `levels`.
  template <class Kernel>
  __device__ Index3 get_first_cell(const Kernel& kernel, LevelRange levels, int chunk) const {
    const Index3 start = align_box_start(get_column_box(kernel), warp_size).start;
    return {start.x + static_cast<int>(blockIdx.x % tiles_along_x * warp_size + threadIdx.x),
            start.y + static_cast<int>(blockIdx.x / tiles_along_x * blockDim.y + threadIdx.y),
            levels.begin + chunk * levels_per_block};
  }
};

/// Whether the launch visits the column of `cell`, a result of `ColumnTiling::get_first_cell`.
template <class Kernel> __device__ bool is_visited_column(const Kernel& kernel, Index3 cell) {
  const Box box = get_column_box(kernel);
  return (!HasLaunchBox<Kernel> || cell.x >= box.start.x) && cell.x < box.start.x + box.cells.x &&
         cell.y < box.start.y + box.cells.y;
}

} // namespace barocline::exec::cuda
