#pragma once
// OverLines on the GPU: each thread keeps a segment of a line in registers through all stages. Only
// the cells at a segment's ends, and one flux, are exchanged through shared memory.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/exec/schedules/over_lines/cuda_tile.cuh>

#include <numeric>

namespace barocline::exec::cuda {

template <class Real, Axis axis> struct Line {
  using Value = Real;
  Index3 start;
  std::int64_t offset, stride;

  BAROCLINE_INLINE Index3 get_cell(int i) const {
    Index3 cell = start;
    cell[axis] = i;
    return cell;
  }
  template <class Read> BAROCLINE_INLINE Real gather(int i, const Read& read_cell) const {
    return read_cell(get_cell(i));
  }
  template <class Action>
  BAROCLINE_INLINE void run_where(bool mask, int i, const Action& action) const {
    if (mask) [[unlikely]]
      action(get_cell(i));
  }
  BAROCLINE_INLINE std::int64_t get_offset(int i) const {
    return offset + (axis == Axis::x ? i : i * stride);
  }
  BAROCLINE_INLINE Real load(const Real* field, int i) const { return field[get_offset(i)]; }
  BAROCLINE_INLINE void store(Real* field, int i, Real value) const {
    field[get_offset(i)] = value;
  }
};

/// A segment of one field along x, aligned for the widest possible vector loads and stores.
template <class Real> struct alignas(std::gcd(segment_length * sizeof(Real), 16)) AlignedSegment {
  Real values[segment_length];
};

/// Such a kernel keeps the initial state of a round in shared memory, to avoid register spills.
/// GPUs before compute capability 8.0 have too little shared memory for that.
template <class Kernel>
concept HasHighRegisterPressure = Kernel::has_high_register_pressure;
inline constexpr int min_caching_architecture = 80;
#ifdef __CUDA_ARCH__
inline constexpr bool architecture_supports_caching =
    __CUDA_ARCH__ >= 10 * min_caching_architecture;
#else
inline constexpr bool architecture_supports_caching = false;
#endif

/// Shared-memory slots for the states that a thread passes to its neighbours, and for those it
/// caches.
template <class Kernel> class SharedSlots {
  using Real = typename Kernel::Real;
  static constexpr int count = Kernel::inputs, threads = Tuning<Kernel>::threads;

public:
  using State = std::array<Real, count>;
  enum Slot { first_cell, next_to_last_cell, last_cell, first_flux, first_cached };

  static constexpr int get_byte_count(bool can_cache) {
    return (first_cached + (can_cache && HasHighRegisterPressure<Kernel> ? segment_length : 0)) *
           threads * sizeof(State);
  }

  __device__ explicit SharedSlots(Real* memory) : values_(memory) {}

  __device__ void store_state(int slot, int thread, const State& state) const {
    BAROCLINE_UNROLL
    for (int v = 0; v < count; ++v) values_[(slot * count + v) * threads + thread] = state[v];
  }
  __device__ State load_state(int slot, int thread) const {
    State state;
    BAROCLINE_UNROLL
    for (int v = 0; v < count; ++v) state[v] = values_[(slot * count + v) * threads + thread];
    return state;
  }

private:
  Real* values_;
};

/// Periodic lines are often short, so their boundary tiles use the interior code path too. The z
/// axis is rarely periodic.
template <class Kernel> inline constexpr bool can_wrap_in_interior = Kernel::axis != Axis::z;

/// One thread's cells of a tile. An `is_interior` tile needs no boundary conditions.
template <class Kernel, bool is_interior> class Segment {
  using Real = typename Kernel::Real;
  using Shared = SharedSlots<Kernel>;
  using State = typename Shared::State;
  static constexpr Axis axis = Kernel::axis;
  static constexpr bool is_along_x = axis == Axis::x;
  static constexpr bool caches_initial_state =
      architecture_supports_caching && HasHighRegisterPressure<Kernel>;
  /// Whether the cells are known at compile time to be consecutive, and all within the output
  /// range.
  static constexpr bool is_in_order = is_interior && !can_wrap_in_interior<Kernel>;

public:
  __device__ Segment(const Kernel& kernel, const LineTile& tile, int chunk, unsigned group)
      : kernel_(kernel), thread_(threadIdx.x + blockDim.x * threadIdx.y) {
    // Consecutive threads access consecutive addresses.
    const int position = is_along_x ? threadIdx.x : threadIdx.y;
    const int step = is_along_x ? 1 : tile.lines;
    const int round = tile.is_periodic ? (tile.segments - 1) * step : 0;
    below_ = thread_ + (position > 0 ? -step : round);
    above_ = thread_ + (position < tile.segments - 1 ? step : -round);

    const unsigned index = group * tile.lines + (is_along_x ? threadIdx.y : threadIdx.x);
    const Index3 start =
        get_line_start<axis>(kernel.layout.cells, ::min(index, tile.line_count - 1));
    line_ = {start, kernel.layout.offset(start), kernel.layout.get_stride(axis)};
    first_ = tile.get_first_cell(chunk) + position * segment_length;
    const bool is_owner = index < tile.line_count && tile.is_owned(chunk, position);

    BAROCLINE_UNROLL
    for (int n = 0; n < segment_length; ++n) {
      face_[n] = is_in_order ? first_ + n : kernel.span.get_face(first_ + n);
      if (is_owner &&
          (is_in_order || (first_ + n >= kernel.span.begin && first_ + n < kernel.span.end)))
        owned_ |= 1U << n;
      const bool exists = kernel.span.wraps || face_[n] == first_ + n;
      if (!is_interior && exists && kernel.span.is_near_boundary(face_[n]))
        near_boundary_ |= 1U << n;
    }
  }

  __device__ void advance_rounds(Shared shared) {
    load_cells();
    const auto physics = kernel_.get_physics(line_);
    BAROCLINE_NO_UNROLL
    for (int round = 0; round < kernel_.rounds; ++round) {
      const std::array<State, segment_length> start = current_;
      BAROCLINE_UNROLL
      for (int n = 0; n < segment_length && caches_initial_state; ++n)
        shared.store_state(Shared::first_cached + n, thread_, current_[n]);
#pragma unroll(is_interior ? Kernel::stages : 1)
      for (int index = 0; index < Kernel::stages; ++index)
        compute_stage(physics, {round, index}, start, shared);
    }
    BAROCLINE_UNROLL
    for (int n = 0; n < segment_length; ++n)
      if (is_owned(n)) physics.inspect_state(first_ + n, current_[n]);
    store_cells();
  }

private:
  __device__ bool is_owned(int n) const {
    return is_in_order ? owned_ != 0 : (owned_ >> n & 1) != 0;
  }

  __device__ int get_cell(int n) const {
    return is_in_order ? face_[n] : kernel_.span.get_cell_above(face_[n]);
  }

  template <class Physics>
  __device__ void compute_stage(const Physics& physics, Stage stage,
                                const std::array<State, segment_length>& start, Shared shared) {
    const auto update_cell = [&](int n, const State& lower, const State& upper) {
      State initial = start[n];
      if constexpr (caches_initial_state)
        initial = is_interior && stage.index == 0
                      ? current_[n]
                      : shared.load_state(Shared::first_cached + n, thread_);
      current_[n] = physics.update_state(stage, get_cell(n), initial, current_[n], lower, upper);
      if (stage.index == Kernel::stages - 1)
        physics.finish_round(get_cell(n), is_owned(n), current_[n], upper);
    };
    shared.store_state(Shared::first_cell, thread_, current_[0]);
    shared.store_state(Shared::next_to_last_cell, thread_, current_[segment_length - 2]);
    shared.store_state(Shared::last_cell, thread_, current_[segment_length - 1]);
    __syncthreads();

    State far_below = shared.load_state(Shared::next_to_last_cell, below_);
    State below = shared.load_state(Shared::last_cell, below_);
    State lower;
    BAROCLINE_UNROLL
    for (int n = 0; n < segment_length; ++n) {
      const State far_above =
          n + 1 < segment_length ? current_[n + 1] : shared.load_state(Shared::first_cell, above_);
      const Stencil<State> stencil{far_below, below, current_[n], far_above};
      FaceFluxes<State> fluxes;
      if (!is_interior && (near_boundary_ >> n & 1))
        fluxes = physics.compute_boundary_fluxes(stage, face_[n], stencil);
      else fluxes.for_below = fluxes.for_above = physics.compute_flux(stage, face_[n], stencil);
      far_below = below;
      below = current_[n];
      if (n == 0) shared.store_state(Shared::first_flux, thread_, fluxes.for_below);
      else update_cell(n - 1, lower, fluxes.for_below);
      lower = fluxes.for_above;
    }
    __syncthreads();
    update_cell(segment_length - 1, lower, shared.load_state(Shared::first_flux, above_));
  }

  __device__ void load_cells() {
    const bool is_aligned = is_along_x &&
                            get_cell(segment_length - 1) - get_cell(0) == segment_length - 1 &&
                            get_cell(0) % segment_length == 0;
    BAROCLINE_UNROLL
    for (int v = 0; v < Kernel::inputs; ++v) {
      AlignedSegment<Real> cells;
      if (is_aligned) {
        cells = *reinterpret_cast<const AlignedSegment<Real>*>(kernel_.from[v] +
                                                               line_.get_offset(get_cell(0)));
      } else {
        BAROCLINE_UNROLL
        for (int n = 0; n < segment_length; ++n)
          cells.values[n] = line_.load(kernel_.from[v], get_cell(n));
      }
      BAROCLINE_UNROLL
      for (int n = 0; n < segment_length; ++n) current_[n][v] = cells.values[n];
    }
  }

  __device__ void store_cells() const {
    if (owned_ == 0) return;
    BAROCLINE_UNROLL
    for (int v = 0; v < Kernel::outputs; ++v) {
      AlignedSegment<Real> cells;
      BAROCLINE_UNROLL
      for (int n = 0; n < segment_length; ++n) cells.values[n] = current_[n][v];
      if (is_along_x && owned_ == (1U << segment_length) - 1) {
        *reinterpret_cast<AlignedSegment<Real>*>(kernel_.to[v] + line_.get_offset(first_)) = cells;
      } else {
        BAROCLINE_UNROLL
        for (int n = 0; n < segment_length; ++n)
          if (is_owned(n)) line_.store(kernel_.to[v], first_ + n, cells.values[n]);
      }
    }
  }

  const Kernel& kernel_;
  int thread_, below_, above_;
  Line<Real, axis> line_;
  int first_;          ///< index of the segment's first cell
  unsigned owned_ = 0; ///< bit n is set if this thread stores cell n
  int face_[segment_length];
  unsigned near_boundary_ = 0; ///< bit n is set if face n is near a boundary
  std::array<State, segment_length> current_;
};

template <class Kernel>
__global__ void __launch_bounds__(Tuning<Kernel>::threads, Tuning<Kernel>::resident_blocks)
    over_lines(const __grid_constant__ Kernel kernel, const LineTile tile) {
  extern __shared__ double2 line_memory[]; // NOLINT(modernize-avoid-c-arrays)
  const SharedSlots<Kernel> shared(reinterpret_cast<typename Kernel::Real*>(line_memory));
  // Blocks are numbered in memory order.
  constexpr bool is_along_x = Kernel::axis == Axis::x;
  const unsigned fast = is_along_x ? tile.chunk_count : tile.group_count;
  const unsigned chunk = is_along_x ? blockIdx.x % fast : blockIdx.x / fast;
  const unsigned group = is_along_x ? blockIdx.x / fast : blockIdx.x % fast;
  const AxisRange& span = kernel.span;
  const int first = tile.get_first_cell(chunk), length = tile.segments * segment_length;
  const bool is_interior = span.count_interior_faces(first) > length;
  if (can_wrap_in_interior<Kernel>
          ? span.ends == BoundaryType::periodic || is_interior
          : is_interior && first >= span.begin && first + length <= span.end)
    Segment<Kernel, true>(kernel, tile, chunk, group).advance_rounds(shared);
  else Segment<Kernel, false>(kernel, tile, chunk, group).advance_rounds(shared);
}

template <class Kernel>
  requires LineKernel<Kernel, Line<typename Kernel::Real, Kernel::axis>>
void run_schedule(OverLines, LaunchContext context, const Kernel& kernel) {
  constexpr bool is_along_x = Kernel::axis == Axis::x;
  const LineTile tile = choose_tile(kernel);
  const dim3 block = is_along_x ? dim3(tile.segments, tile.lines) : dim3(tile.lines, tile.segments);
  static const int bytes = [] {
    cudaFuncAttributes compiled{};
    check_status(cudaFuncGetAttributes(&compiled, over_lines<Kernel>), "cudaFuncGetAttributes");
    const int required_count =
        SharedSlots<Kernel>::get_byte_count(compiled.ptxVersion >= min_caching_architecture);
    check_status(cudaFuncSetAttribute(over_lines<Kernel>,
                                      cudaFuncAttributeMaxDynamicSharedMemorySize, required_count),
                 "cudaFuncSetAttribute");
    return required_count;
  }();
  over_lines<<<tile.count_blocks(), block, bytes, context.cuda_stream>>>(kernel, tile);
  check_launch();
}

} // namespace barocline::exec::cuda
