#pragma once
// OverFaces on the GPU: a block sweeps a tile of columns upward. Shared memory contains the inputs
// of three levels with their halos while a fourth is loaded, and registers contain the vertical
// stencil of each thread's column.

#include <barocline/exec/cuda/column_tiling.cuh>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_faces/contract.hpp>

#include <algorithm>
#include <cuda_pipeline.h>
#include <ranges>
#include <tuple>

namespace barocline::exec::cuda {

template <class Kernel>
using FluxArray = decltype(std::declval<Kernel>().template compute_flux<Axis::x>(
    StencilAccessor<typename Kernel::Real>{}));
/// A kernel with many fluxes needs more registers per thread than two resident large blocks allow.
template <class Kernel> inline constexpr bool has_many_fluxes = sizeof(FluxArray<Kernel>) >= 24;
template <class Kernel> inline constexpr int face_rows = has_many_fluxes<Kernel> ? 4 : 8;
/// Resident blocks for each multiprocessor. The fluxes of a narrow stencil fit in 128 registers.
template <class Kernel>
inline constexpr int min_face_blocks =
    !has_many_fluxes<Kernel> ? 2 : (Kernel::get_stencil_radius(0) == 1 ? 4 : 3);

inline constexpr int staged_levels = 4;
/// Halo cells at each end of a tile row: `max_stencil_radius`, rounded up to the copy granularity.
inline constexpr int tile_margin = 4;
inline constexpr int tile_width = warp_size + 2 * tile_margin;

/// A stencil accessor that loads the kernel's inputs from shared memory and registers.
template <class Kernel> struct StagedAccessor : StencilAccessor<typename Kernel::Real> {
  using Real = typename Kernel::Real;
  using Base = StencilAccessor<Real>;
  static constexpr int row = Kernel::input_count * tile_width;
  /// Each input of the thread's column, from two levels below the cell to three above.
  using Column = std::array<std::array<Real, 2 * max_stencil_radius>, Kernel::input_count>;

  const Column* column;
  const Real* shared;
  int below, centre, above; ///< shared-memory offsets of the thread's cell at three levels
  Index3 shift;             ///< relative to that cell; a compile-time constant after inlining

  __device__ __forceinline__ StagedAccessor shift_by(Index3 extra_shift) const {
    return {Base::shift_by(extra_shift), column, shared, below, centre, above, shift + extra_shift};
  }

  using Base::operator();
  __device__ __forceinline__ Real operator()(Input<Real> input, Index3 extra_shift = {}) const {
    const Index3 total_shift = shift + extra_shift;
    if (Kernel::get_stencil_radius(input.slot) > 1 && total_shift.x == 0 && total_shift.y == 0)
      return (*column)[input.slot][total_shift.z + max_stencil_radius - 1];
    const int cell = (total_shift.z < 0 ? below : 0) + (total_shift.z == 0 ? centre : 0) +
                     (total_shift.z > 0 ? above : 0);
    return (shared + cell)[total_shift.y * row + input.slot * tile_width + total_shift.x];
  }
};

/// Shared memory per block on every GPU that can load this code. Compute capabilities 8.6, 8.9 and
/// 12.x have the least of their generations.
#if __CUDA_ARCH__ >= 800
inline constexpr int min_shared_bytes = 99 << 10;
#else
inline constexpr int min_shared_bytes = 64 << 10;
#endif

/// The shared memory of a block of `rows` rows: the staged levels, then `ThreadStaging`.
template <class Kernel> constexpr int get_face_tile_bytes(int rows) {
  return (staged_levels * (rows + 2 * max_stencil_radius) * StagedAccessor<Kernel>::row +
          (Kernel::extra_count + Kernel::input_count) * rows * warp_size) *
         static_cast<int>(sizeof(typename Kernel::Real));
}

/// Copies the inputs of a tile into shared memory asynchronously.
template <class Kernel> class TileLoader {
public:
  using Real = typename Kernel::Real;

  __device__ TileLoader(const Kernel& kernel, Index3 corner) {
    const int thread = threadIdx.y * warp_size + threadIdx.x;
    BAROCLINE_UNROLL
    for (int n = 0; n < copies_per_thread; ++n) {
      const int copy_index = thread + n * blockDim.y * warp_size;
      const int row = copy_index / copies_per_row;
      const int x = copy_index % copies_per_row * copy_cells;
      const int y = row - max_stencil_radius;
      const int rows_past_end =
          y + 1 - ::min(static_cast<int>(blockDim.y), kernel.layout.cells.y - corner.y);
      halo_distances_[n] = ::max(-y, rows_past_end);
      source_offsets_[n] =
          corner.x + x - tile_margin + (corner.y + y) * static_cast<int>(kernel.layout.row_pitch);
      destination_offsets_[n] = row * StagedAccessor<Kernel>::row + x;
    }
  }

  __device__ __forceinline__ void start_copies(const Kernel& kernel, int level, Real* plane) const {
    BAROCLINE_UNROLL
    for (int slot = 0; slot < Kernel::input_count; ++slot) {
      const Real* field = kernel.get_input(slot).data + level * kernel.layout.level_pitch;
      BAROCLINE_UNROLL
      for (int n = 0; n < copies_per_thread; ++n)
        if (halo_distances_[n] <= Kernel::get_stencil_radius(slot))
          __pipeline_memcpy_async(plane + destination_offsets_[n] + slot * tile_width,
                                  field + source_offsets_[n], copy_bytes);
    }
  }

private:
  static constexpr int copy_bytes = 16;
  static constexpr int copy_cells = copy_bytes / sizeof(Real);
  static constexpr int copies_per_row = tile_width / copy_cells;
  /// The minimum row count that `run_schedule` can choose on any GPU that loads this code.
  static constexpr int min_rows = get_face_tile_bytes<Kernel>(4) <= min_shared_bytes ? 4 : 2;
  static constexpr int copies_per_thread =
      ((min_rows + 2 * max_stencil_radius) * copies_per_row - 1) / (min_rows * warp_size) + 1;

  std::array<int, copies_per_thread> source_offsets_, destination_offsets_;
  std::array<int, copies_per_thread> halo_distances_; ///< distance from the tile, in rows
};

/// The values that only one thread needs at each level: the top of its column, and the extra
/// fields. They are staged in shared memory because the compiler would delay a plain load until its
/// use.
template <class Kernel> class ThreadStaging {
public:
  using Real = typename Kernel::Real;
  static constexpr int count = Kernel::extra_count + Kernel::input_count;

  __device__ explicit ThreadStaging(Real* shared)
      : thread_values_(shared + threadIdx.y * count * warp_size + threadIdx.x) {
    for (int n = 0; n < Kernel::extra_count; ++n) thread_values_[n * warp_size] = 0;
  }

  __device__ __forceinline__ void start_copies(const Kernel& kernel,
                                               const StencilAccessor<Real>& site) const {
    const auto copy = [&](int n, const Real* source) {
      __pipeline_memcpy_async(thread_values_ + n * warp_size, source, sizeof(Real));
    };
    BAROCLINE_UNROLL
    for (int slot = 0; slot < Kernel::input_count; ++slot)
      if (Kernel::get_stencil_radius(slot) > 1)
        copy(Kernel::extra_count + slot,
             kernel.get_input(slot).data + site.shift_by({0, 0, max_stencil_radius}).offset);
    BAROCLINE_UNROLL
    for (int n = 0; n < Kernel::extra_count; ++n)
      if (const Real* field = kernel.get_extra_field(n)) copy(n, field + site.offset);
  }

  __device__ Real get_column_top(int slot) const {
    return thread_values_[(Kernel::extra_count + slot) * warp_size];
  }

  __device__ __forceinline__ auto get_extras() const {
    std::array<Real, Kernel::extra_count> values;
    BAROCLINE_UNROLL
    for (int n = 0; n < Kernel::extra_count; ++n) values[n] = thread_values_[n * warp_size];
    return values;
  }

private:
  Real* thread_values_;
};

/// The argument of `update_state` for the fluxes through two opposite faces.
template <class Kernel, class Fluxes>
__device__ __forceinline__ auto combine_faces(const Fluxes& low, Fluxes high) {
  if constexpr (NeedsFaceFluxes<Kernel>) {
    return OppositeFluxes<Fluxes>{low, high};
  } else {
    BAROCLINE_UNROLL
    for (std::size_t n = 0; n < high.size(); ++n) high[n] -= low[n];
    return high;
  }
}

template <Axis axis, class Kernel, class Accessor>
__device__ __forceinline__ auto compute_net_flux(const Kernel& kernel, const Accessor& site) {
  const auto high = kernel.template compute_flux<axis>(site.shift_by(make_unit_offset(axis)));
  return combine_faces<Kernel>(kernel.template compute_flux<axis>(site), high);
}

template <class Kernel>
__global__ void __launch_bounds__(face_rows<Kernel>* warp_size, min_face_blocks<Kernel>)
    over_faces(const __grid_constant__ Kernel kernel, ColumnTiling tiling) {
  using Real = typename Kernel::Real;
  using Accessor = StagedAccessor<Kernel>;
  extern __shared__ __align__(16) std::byte memory[];
  auto* shared = reinterpret_cast<Real*>(memory);
  const auto get_plane_offset = [&](int level) {
    return (level & (staged_levels - 1)) * static_cast<int>(blockDim.y + 2 * max_stencil_radius) *
           Accessor::row;
  };
  const int cell_offset =
      (threadIdx.y + max_stencil_radius) * Accessor::row + tile_margin + threadIdx.x;

  const LevelRange main_levels = clip_levels(kernel, kernel.levels);
  const int extra_chunk = blockIdx.y - tiling.count_chunks(main_levels);
  const LevelRange levels =
      extra_chunk < 0 ? main_levels : clip_levels(kernel, get_extra_levels(kernel));
  Index3 cell = tiling.get_first_cell(kernel, levels, extra_chunk < 0 ? blockIdx.y : extra_chunk);
  const TileLoader<Kernel> loader(
      kernel, {cell.x - static_cast<int>(threadIdx.x), cell.y - static_cast<int>(threadIdx.y), 0});
  for (int level = cell.z - 1; level <= cell.z + 1; ++level)
    loader.start_copies(kernel, level, shared + get_plane_offset(level));
  __pipeline_commit();
  const bool is_inside = is_visited_column(kernel, cell);
  if (!is_inside) cell = {0, 0, cell.z};
  const int end = ::min(cell.z + tiling.levels_per_block, levels.end);

  auto site = StencilAccessor<Real>::make_at(kernel.layout, cell);
  auto below = kernel.template compute_flux<Axis::z>(site);
  typename Accessor::Column column;
  BAROCLINE_UNROLL
  for (int slot = 0; slot < Kernel::input_count; ++slot) {
    BAROCLINE_UNROLL
    for (int n = 1; n < 2 * max_stencil_radius && Kernel::get_stencil_radius(slot) > 1; ++n)
      column[slot][n] = site(kernel.get_input(slot), {0, 0, n - max_stencil_radius});
  }
  const ThreadStaging<Kernel> staging(shared + staged_levels * get_plane_offset(1));

  BAROCLINE_NO_UNROLL
  for (; site.level < end; site = site.shift_by(upward)) {
    const int level = site.level;
    __pipeline_wait_prior(0);
    __syncthreads();
    staging.start_copies(kernel, site);
    __pipeline_commit();
    if (level + 1 < end)
      loader.start_copies(kernel, level + 2, shared + get_plane_offset(level + 2));
    __pipeline_commit();
    BAROCLINE_UNROLL
    for (auto& values : column) {
      BAROCLINE_UNROLL
      for (int n = 1; n < 2 * max_stencil_radius; ++n) values[n - 1] = values[n];
    }

    const Accessor staged_site{site,
                               &column,
                               shared,
                               get_plane_offset(level - 1) + cell_offset,
                               get_plane_offset(level) + cell_offset,
                               get_plane_offset(level + 1) + cell_offset,
                               {}};
    const auto net_x = compute_net_flux<Axis::x>(kernel, staged_site);
    const auto net_y = compute_net_flux<Axis::y>(kernel, staged_site);
    __pipeline_wait_prior(1);
    BAROCLINE_UNROLL
    for (int slot = 0; slot < Kernel::input_count; ++slot)
      if (Kernel::get_stencil_radius(slot) > 1) column[slot].back() = staging.get_column_top(slot);
    const auto above = kernel.template compute_flux<Axis::z>(staged_site.shift_by(upward));
    if (is_inside)
      kernel.update_state(staged_site, staging.get_extras(), net_x, net_y,
                          combine_faces<Kernel>(below, above));
    below = above;
  }
}

/// Minimises a cost model: long chunks amortise the prologue, short ones fill the last wave of
/// blocks.
inline int choose_chunk_length(ColumnTiling tiling, LevelRange levels, LevelRange extra_levels,
                               int resident_blocks) {
  constexpr int max_length = 64, prologue_cost = 2;
  return std::ranges::min(std::views::iota(1, max_length + 1), {}, [&](int chunk_length) {
    tiling.levels_per_block = chunk_length;
    const std::int64_t blocks = std::int64_t{tiling.tile_count} *
                                (tiling.count_chunks(levels) + tiling.count_chunks(extra_levels));
    return ceil_divide<std::int64_t>(blocks, resident_blocks) * (chunk_length + prologue_cost);
  });
}

template <FaceKernel Kernel>
void run_schedule(OverFaces, LaunchContext context, const Kernel& kernel) {
  const LevelRange levels = clip_levels(kernel, kernel.levels);
  const LevelRange extra_levels = clip_levels(kernel, get_extra_levels(kernel));
  const Box box = get_column_box(kernel);
  if (volume({box.cells.x, box.cells.y, levels.count() + extra_levels.count()}) <= 0) return;
  // The tile has fewer rows on a GPU with less shared memory.
  static const int rows = [&] {
    for (const int count : {face_rows<Kernel>, 4, 2})
      if (cudaFuncSetAttribute(over_faces<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               get_face_tile_bytes<Kernel>(count)) == cudaSuccess) {
        std::ignore = cudaGetLastError();
        return count;
      }
    throw std::runtime_error("OverFaces: the GPU cannot provide " +
                             std::to_string(get_face_tile_bytes<Kernel>(2)) +
                             " bytes of shared memory per block");
  }();
  static const int blocks_per_processor = [&] {
    int blocks = 0;
    check_status(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, over_faces<Kernel>,
                                                               rows * warp_size,
                                                               get_face_tile_bytes<Kernel>(rows)),
                 "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    return blocks;
  }();
  ColumnTiling tiling(box, rows);
  tiling.levels_per_block = choose_chunk_length(
      tiling, levels, extra_levels, blocks_per_processor * context.device.multiprocessor_count);
  over_faces<<<dim3(tiling.tile_count,
                    tiling.count_chunks(levels) + tiling.count_chunks(extra_levels)),
               dim3(warp_size, rows), get_face_tile_bytes<Kernel>(rows), context.cuda_stream>>>(
      kernel, tiling);
  check_launch();
}

} // namespace barocline::exec::cuda
