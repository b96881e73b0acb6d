#pragma once
// The grid-stride loop over cells that OverCells and Reduction share.

#include <barocline/core/box.hpp>
#include <barocline/exec/cuda/launch.cuh>

#include <algorithm>

namespace barocline::exec::cuda {

inline constexpr int max_cell_block_count = 1024;
inline constexpr int cells_per_segment = 8 * warp_size;

/// Rows are split into segments of `cells_per_segment` cells, each processed by one warp.
BAROCLINE_INLINE std::int64_t count_segments(Index3 cells) {
  return volume({ceil_divide(cells.x, cells_per_segment), cells.y, cells.z});
}

inline int count_cell_blocks(Index3 cells) {
  const auto blocks =
      ceil_divide<std::int64_t>(count_segments(cells), default_block_size / warp_size);
  return static_cast<int>(std::min<std::int64_t>(blocks, max_cell_block_count));
}

template <class Visit> __device__ void for_each_cell(Index3 cells, const Visit& visit) {
  const int segments_per_row = ceil_divide(cells.x, cells_per_segment);
  const unsigned thread = blockIdx.x * default_block_size + threadIdx.x;
  for (std::int64_t segment = thread / warp_size; segment < count_segments(cells);
       segment += gridDim.x * (default_block_size / warp_size)) {
    Index3 cell = get_line_start<Axis::x>(cells, segment / segments_per_row);
    const int first = static_cast<int>(segment % segments_per_row) * cells_per_segment;
    const int last = ::min(first + cells_per_segment, cells.x);
    for (cell.x = first + thread % warp_size; cell.x < last; cell.x += warp_size) visit(cell);
  }
}

} // namespace barocline::exec::cuda
