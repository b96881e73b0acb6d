#pragma once
// DownAndUp on the GPU: several threads each keep a segment of a column in registers, so that it is
// loaded and stored once. The recurrences are linear, so the threads compose the affine maps of
// their segments through shared memory.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/down_and_up/contract.hpp>

#include <algorithm>
#include <array>

namespace barocline::exec::cuda {

template <class Kernel> class ColumnSegment {
public:
  using Real = typename Kernel::Real;
  static constexpr int length = 16, max_segments_per_block = 16;
  /// Adjacent columns that fill one cache line of doubles.
  static constexpr int adjacent_columns = 16;
  static constexpr int threads = adjacent_columns * max_segments_per_block;

  /// The affine map of a segment: its output is `offset` + `factor` * its input.
  struct alignas(2 * sizeof(Real)) AffineMap {
    Real factor, offset;
  };

  /// Loads the levels from `cell` upward; the segment is empty if `cell` is outside the grid.
  __device__ __forceinline__ ColumnSegment(const Kernel& kernel, Index3 cell,
                                           SweepDirection direction)
      : kernel_(kernel) {
    const Index3 cells = kernel.layout.cells;
    count_ = cell.x < cells.x && cell.y < cells.y ? kernel.levels.end - cell.z : 0;
    site_ = StencilAccessor<Real>::make_at(kernel.layout, count_ > 0 ? cell : Index3{});
    // The sources come first, while there are registers for many loads in flight.
    if constexpr (HasSweepSource<Kernel>) {
      values_ = {};
      if (direction == SweepDirection::down && count_ > 0) {
        BAROCLINE_UNROLL
        for (int n = 0; n < length; ++n)
          values_[n] = kernel.load_source(site_.shift_by({0, 0, ::min(n, count_ - 1)}), cell.y);
      }
    }
    BAROCLINE_UNROLL
    for (int n = 0; n < length; ++n) {
      const StencilAccessor<Real> accessor = site_.shift_by({0, 0, n});
      weights_[n] = n < count_ ? kernel.load_weight(accessor) : 0;
      const Real value = n < count_ ? accessor.reload(get_sweep_input(kernel, direction)) : 0;
      if constexpr (HasSweepSource<Kernel>) values_[n] += value;
      else values_[n] = value;
    }
    BAROCLINE_UNROLL
    for (int n = 0; n < length && direction == SweepDirection::down; ++n)
      values_[n] = kernel.scale_value(values_[n], weights_[n]);
  }

  /// `carry` is the recurrence's input to the block's segments of this column. Returns their
  /// output.
  template <SweepDirection direction>
  __device__ __forceinline__ Real sweep_segment(Real carry, AffineMap* segment_maps) {
    AffineMap own_map{1, 0};
    for_each_level<direction>([&](Real link, Real& value) {
      own_map = {link * own_map.factor, fma(link, own_map.offset, value)};
    });
    __syncthreads();
    segment_maps[threadIdx.y * blockDim.x] = own_map;
    __syncthreads();
    Real segment_input = 0;
    for (unsigned n = 0; n < blockDim.y; ++n) {
      const unsigned segment = direction == SweepDirection::up ? n : blockDim.y - 1 - n;
      if (segment == threadIdx.y) segment_input = carry;
      const AffineMap other = segment_maps[segment * blockDim.x];
      carry = fma(other.factor, carry, other.offset);
    }
    for_each_level<direction>(
        [&](Real link, Real& value) { value = segment_input = fma(link, segment_input, value); });
    return carry;
  }

  __device__ __forceinline__ void store() const {
    BAROCLINE_UNROLL
    for (int n = 0; n < length; ++n)
      if (n < count_) site_.shift_by({0, 0, n}).store(kernel_.values, values_[n]);
  }

private:
  template <SweepDirection direction, class Visit>
  __device__ __forceinline__ void for_each_level(const Visit& visit) {
    BAROCLINE_UNROLL
    for (int iteration = 0; iteration < length; ++iteration)
      if (const int n = direction == SweepDirection::up ? iteration : length - 1 - iteration;
          n < count_)
        visit(kernel_.template compute_link<direction>(site_.level + n, weights_[n]), values_[n]);
  }

  const Kernel& kernel_;
  StencilAccessor<Real> site_;
  int count_; ///< levels from the segment's first to the end of the range
  std::array<Real, length> values_, weights_;
};

/// If a column has more levels than a block, the downward sweep stores the upper chunks in memory.
template <class Kernel>
__global__ void __launch_bounds__(ColumnSegment<Kernel>::threads, 2)
    down_and_up(const __grid_constant__ Kernel kernel, unsigned row_length) {
  using Segment = ColumnSegment<Kernel>;
  __shared__ typename Segment::AffineMap
      segment_maps[Segment::threads]; // NOLINT(modernize-avoid-c-arrays)
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const int chunk_levels = blockDim.y * Segment::length;
  const int top_chunk = (kernel.levels.count() - 1) / chunk_levels;
  typename Kernel::Real carry = 0;
  BAROCLINE_NO_UNROLL
  for (int iteration = -top_chunk; iteration <= top_chunk; ++iteration) {
    const Index3 cell{static_cast<int>(column % row_length), static_cast<int>(column / row_length),
                      static_cast<int>(kernel.levels.begin + ::abs(iteration) * chunk_levels +
                                       threadIdx.y * Segment::length)};
    Segment segment(kernel, cell, iteration <= 0 ? SweepDirection::down : SweepDirection::up);
    if (iteration <= 0)
      carry =
          segment.template sweep_segment<SweepDirection::down>(carry, segment_maps + threadIdx.x);
    if (iteration >= 0)
      carry = segment.template sweep_segment<SweepDirection::up>(iteration == 0 ? 0 : carry,
                                                                 segment_maps + threadIdx.x);
    segment.store();
  }
}

template <RecurrenceKernel Kernel>
void run_schedule(DownAndUp, LaunchContext context, const Kernel& kernel) {
  using Segment = ColumnSegment<Kernel>;
  const Index3 cells = kernel.layout.cells;
  if (volume({cells.x, cells.y, kernel.levels.count()}) <= 0) return;
  const int segment_count = std::min(Segment::max_segments_per_block,
                                     ceil_divide(kernel.levels.count(), Segment::length));
  const int columns = Segment::max_segments_per_block / segment_count * Segment::adjacent_columns;
  const int row_length =
      ceil_divide(cells.x, Segment::adjacent_columns) * Segment::adjacent_columns;
  down_and_up<<<ceil_divide<std::int64_t>(volume({row_length, cells.y, 1}), columns),
                dim3(columns, segment_count), 0, context.cuda_stream>>>(kernel, row_length);
  check_launch();
}

} // namespace barocline::exec::cuda
