#pragma once
// Columns of unequal length, such as the wet cells of an ocean.
//
// Only existing cells are stored, column by column from the top down. A slot is the group of cells
// that one accessor covers: one cell on a GPU, one SIMD vector on a CPU. There each column is
// padded to whole slots, which start at levels that are multiples of the vector width. Padding is
// zero, as are the last chunk and the first, to which all missing neighbours point.

#include <barocline/exec/device.hpp>

#include <algorithm>

namespace barocline::exec {

/// The storage granularity of a target and value type.
struct CellPacking {
  int slot;  ///< cells per slot
  int chunk; ///< consecutive cells whose values of one tracer are contiguous; a power of two
};
inline constexpr int gpu_chunk_size = 32;
inline CellPacking get_cell_packing(Target target, std::size_t value_bytes) {
  if (target == Target::cuda) return {1, gpu_chunk_size};
  const auto width = static_cast<int>((std::size_t{16} << static_cast<int>(target)) / value_bytes);
  return {width, width};
}

/// A view of `count` of the `stored` tracers of each cell, in an array-of-structures-of-arrays
/// layout: each chunk of cells stores all its tracers, one after another.
template <class T> struct Tracers {
  T* data = nullptr;
  int stored = 1;
  int chunk = 1;
  int count = stored; ///< tracers in this view; later ones are not prefetched

  BAROCLINE_INLINE T& operator()(std::int64_t cell, int tracer = 0) const {
    const std::int64_t lane = cell & (chunk - 1);
    return data[(cell - lane) * stored + std::int64_t{tracer} * chunk + lane];
  }
  Tracers get_subview(int first, int size = 1) const {
    return {data + std::int64_t{first} * chunk, stored, chunk, size};
  }
};

/// `count` consecutive cell indices, from `first`.
struct IndexRange {
  int first, count;
};

/// The first cell of each horizontally adjacent slot, or 0 if there is none.
struct alignas(16) NeighbourLinks {
  int west, east, south, north;
};

/// The size of a tile of whole columns, which one GPU block keeps in shared memory.
struct Tiling {
  static constexpr int max_levels = 768;
  static constexpr int max_bytes = 48 << 10;
  static constexpr int threads = 256;

  int levels; ///< upper bound on the levels of a column
  int cells;  ///< upper bound on the cells of a tile

  /// With few tracers a tile has more columns, whose recurrences then run in parallel.
  static Tiling choose_tiling(int levels, int cell_count, int tracer_count, int value_bytes) {
    constexpr int target_tile_count = 1024;
    const int cells_per_thread =
        std::min((max_bytes / value_bytes / (tracer_count + 2) - 1) / threads,
                 cell_count / target_tile_count / threads);
    return {levels, threads * std::max(ceil_divide(levels, threads), cells_per_thread)};
  }
};

/// The columns that a kernel visits.
struct RaggedColumns {
  IndexRange cells;            ///< including padding
  const NeighbourLinks* links; ///< indexed by slot
  const int* slot_columns;     ///< the column index of each slot
  const IndexRange* columns;
  int column_count;
  Tiling tiling;
  const int* tiles; ///< the first column of each tile, followed by `column_count`
  int tile_count;
};

/// Stands for the `emit` argument of a kernel in the concepts of its schedule.
struct EmitArchetype {
  template <class... Arguments>
  BAROCLINE_INLINE void operator()(const Arguments&... /*arguments*/) const {}
};

/// The requirements of OverRagged and ThroughColumns. `Accessor` is the back end's `site` type.
template <class Kernel, class Accessor>
concept RaggedKernel = requires(const Kernel& kernel, const Accessor& site) {
  { kernel.ragged_grid } -> std::convertible_to<RaggedColumns>;
  { kernel.to } -> std::convertible_to<Tracers<typename Kernel::Real>>;
  { kernel.count } -> std::convertible_to<int>;
  kernel(site, EmitArchetype{});
};

} // namespace barocline::exec
