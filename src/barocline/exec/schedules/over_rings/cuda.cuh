#pragma once
// OverRings on the GPU: a block keeps all fields of a few rings in shared memory.

#include <barocline/exec/cuda/async_copy.cuh>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/over_rings/contract.hpp>
#include <barocline/exec/schedules/over_rings/fft.hpp>

#include <algorithm>

namespace barocline::exec::cuda {

inline constexpr int max_ring_threads = 512;

/// Divides integers below 65536 by one multiplication.
class SmallDivisor {
public:
  __device__ explicit SmallDivisor(unsigned divisor) : multiplier_(0x7fffffffU / divisor + 1) {}
  __device__ int divide(unsigned number) const { return __umulhi(2 * number, multiplier_); }

private:
  unsigned multiplier_;
};

/// The `size` rings of one block. Field f of ring n is column f * `size` + n of `terms`.
template <bool uses_spill> struct RingGroup {
  using Term = Complex<double>;

  const Rings& rings;
  Term* terms;
  int size, pitch, first;

  /// One point of one ring.
  struct Point {
    double* values;
    int field_pitch, row, level;
    std::int64_t grid_offset;

    BAROCLINE_INLINE double load_row_value(const double* list) const { return list[row]; }
    BAROCLINE_INLINE double load_level_value(const double* list) const { return list[level]; }
    BAROCLINE_INLINE double get(int field) const { return values[field * field_pitch]; }
    BAROCLINE_INLINE void set(int field, double value) const {
      values[field * field_pitch] = value;
    }
    BAROCLINE_INLINE void store(double* grid, double value) const { grid[grid_offset] = value; }
  };

  /// One thread's coefficients: every `step`-th pair of one field of one ring.
  struct ThreadTerms {
    Term *column, *series;
    std::int64_t order_pitch;
    int first, step, orders;
    double factor;
  };

  template <TransformTarget target>
  __device__ __forceinline__ ThreadTerms get_thread_terms() const {
    const RingSeries& series = target == TransformTarget::points ? rings.inputs : rings.outputs;
    const int columns = size * series.fields, step = blockDim.x / columns;
    const int k = threadIdx.x / columns, column = threadIdx.x % columns;
    const int ring = column / series.fields, field = column % series.fields;
    if (k >= step || first + ring >= rings.count()) return {.first = rings.plan.pair_count + 1};
    const RingRow row = rings.rows[(first + ring) / rings.levels];
    return {terms + (field * size + ring) * pitch,
            series.terms + std::int64_t{first} * series.fields + column,
            std::int64_t{rings.count()} * series.fields,
            k,
            step,
            target == TransformTarget::points ? row.orders : ::min(row.orders, rings.output_orders),
            (target == TransformTarget::points ? 1 : row.weight) *
                (series.is_tangential(field) ? row.cosecant : 1)};
  }

  /// Prefetches the input series of the block `blocks_ahead` blocks later into the L2 cache.
  __device__ __forceinline__ void prefetch_inputs(int blocks_ahead) const {
    constexpr int terms_per_line = 128 / sizeof(Term);
    const int later_ring = first + blocks_ahead * size,
              terms_per_order = size * rings.inputs.fields;
    if (later_ring + size > rings.count()) return;
    const int orders = rings.rows[later_ring / rings.levels].orders;
    for (int k = threadIdx.x; k < orders; k += blockDim.x) {
      const Term* start =
          rings.inputs.terms + (std::int64_t{k} * rings.count() + later_ring) * rings.inputs.fields;
      for (int n = 0; n < terms_per_order; n += terms_per_line) prefetch_l2(start + n);
    }
  }

  __device__ __forceinline__ void load_terms() const {
    constexpr int batch_size = 6; // pairs of loads in flight
    const RingPlan& plan = rings.plan;
    const ThreadTerms thread_terms = get_thread_terms<TransformTarget::points>();
    const int last = plan.pair_count / 2;
    const std::int64_t advance = thread_terms.step * thread_terms.order_pitch;
    const Term* ascending = thread_terms.series + thread_terms.first * thread_terms.order_pitch;
    const Term* descending =
        thread_terms.series + (plan.pair_count - thread_terms.first) * thread_terms.order_pitch;
    const auto load = [](const Term* term, bool is_stored) {
      const double2 value = is_stored ? load_pair(term) : double2{};
      return Term{value.x, value.y};
    };
    for (int start = thread_terms.first; start <= last; start += batch_size * thread_terms.step) {
      std::array<Term, batch_size> lows, highs;
      BAROCLINE_UNROLL
      for (int n = 0; n < batch_size; ++n, ascending += advance, descending -= advance) {
        const int k = start + n * thread_terms.step;
        lows[n] = load(ascending, k <= last && k < thread_terms.orders);
        highs[n] = load(descending, k <= last && plan.pair_count - k < thread_terms.orders);
      }
      BAROCLINE_UNROLL
      for (int n = 0; n < batch_size; ++n) {
        const int k = ::min(start + n * thread_terms.step, last),
                  low_index = __ldg(plan.permutation + k),
                  high_index = __ldg(plan.permutation + plan.pair_count - k);
        Term low = lows[n].scale_by(thread_terms.factor),
             high = highs[n].scale_by(thread_terms.factor);
        convert_real_pair<TransformTarget::points>(plan, k, low, high);
        if (start + n * thread_terms.step > last) continue;
        thread_terms.column[high_index] = high;
        thread_terms.column[low_index] = low;
      }
    }
  }

  __device__ __forceinline__ void store_terms() const {
    const RingPlan& plan = rings.plan;
    const ThreadTerms thread_terms = get_thread_terms<TransformTarget::series>();
#pragma unroll 4
    for (int k = thread_terms.first; 2 * k <= plan.pair_count && k < thread_terms.orders;
         k += thread_terms.step) {
      Term low = thread_terms.column[plan.permutation[k]],
           high = thread_terms.column[plan.permutation[plan.pair_count - k]];
      convert_real_pair<TransformTarget::series>(plan, k, low, high);
      if (plan.pair_count - k < thread_terms.orders)
        thread_terms.series[(plan.pair_count - k) * thread_terms.order_pitch] =
            high.scale_by(thread_terms.factor);
      thread_terms.series[k * thread_terms.order_pitch] = low.scale_by(thread_terms.factor);
    }
  }

  template <TransformTarget target> struct Pass {
    const RingGroup& group;
    int columns;
    SmallDivisor column_divisor;

    template <int radix> __device__ __forceinline__ void operator()(int stride) const {
      const RingPlan& plan = group.rings.plan;
      const int butterflies = plan.pair_count / radix;
      const SmallDivisor stride_divisor(stride);
      const int twiddle_stride = 2 * stride_divisor.divide(butterflies);
      BAROCLINE_NO_UNROLL
      for (int task = threadIdx.x; task < butterflies * columns; task += blockDim.x) {
        const int butterfly = column_divisor.divide(task), column = task - butterfly * columns;
        const int block = stride_divisor.divide(butterfly), n = butterfly - block * stride;
        apply_pass_butterfly<radix, target>(
            plan, group.terms + (column * group.pitch + block * stride * radix + n), stride,
            n * twiddle_stride);
      }
      __syncthreads();
    }
  };

  template <TransformTarget target>
  __device__ __forceinline__ void transform_fields(int fields) const {
    __syncthreads();
    for_each_pass<target>(
        rings.plan, Pass<target>{*this, fields * size, SmallDivisor(fields * size)}, RingRadices{});
  }

  template <class Kernel> __device__ __forceinline__ void visit_points(const Kernel& kernel) const {
    const int team = blockDim.x / size, member = threadIdx.x % team,
              local_ring = threadIdx.x / team;
    const int ring = ::min(first + local_ring, rings.count() - 1);
    const int points = first + local_ring < rings.count() ? 2 * rings.plan.pair_count : 0;
    Point point{&terms[local_ring * pitch].re + member, 2 * size * pitch, ring / rings.levels,
                rings.first_level + ring % rings.levels};
    point.grid_offset = rings.get_grid_offset(point.row, point.level) + member;
    const auto shared = kernel.get_physics(point);
    constexpr bool has_value = !std::is_void_v<decltype(kernel(shared, point))>;
    [[maybe_unused]] double maximum = 0;
    BAROCLINE_NO_UNROLL
    for (int n = member; n < points; n += team, point.values += team, point.grid_offset += team)
      if constexpr (has_value) maximum = update_maximum(maximum, kernel(shared, point));
      else kernel(shared, point);
    if constexpr (has_value) {
      for (int lane_mask = 1; lane_mask < warp_size; lane_mask *= 2)
        maximum = max(maximum, __shfl_xor_sync(~0U, maximum, lane_mask));
      if (threadIdx.x % warp_size == 0) store_maximum(rings, maximum);
    }
  }

  /// Each column is copied by one warp, or by several if there are more warps than columns.
  template <TransformTarget target>
  __device__ __forceinline__ void visit_points(const TransformRings<target>& kernel) const {
    const int columns = size * rings.get_field_count(), warps = blockDim.x / warp_size,
              warp = threadIdx.x / warp_size;
    const int warps_per_column = ::max(1, warps / columns);
    for (int column = warp / warps_per_column; column < columns;
         column += ceil_divide(warps, warps_per_column)) {
      const int ring = first + column % size;
      if (ring >= rings.count()) continue;
      auto* row = reinterpret_cast<Term*>(
          kernel.grids + column / size * kernel.grid_pitch +
          rings.get_grid_offset(ring / rings.levels, rings.first_level + ring % rings.levels));
#pragma unroll 6
      for (int n = threadIdx.x % (warps_per_column * warp_size); n < rings.plan.pair_count;
           n += warps_per_column * warp_size)
        if constexpr (target == TransformTarget::points) row[n] = terms[column * pitch + n];
        else if constexpr (uses_spill) terms[column * pitch + n] = row[n];
        else copy_pair_async(terms + column * pitch + n, row + n, true);
    }
    commit_async_copies();
    wait_for_async_copies<0>();
  }
};

template <bool uses_spill, class Kernel>
__global__ void __launch_bounds__(max_ring_threads)
    over_rings(const __grid_constant__ Kernel kernel, int size, int pitch, int blocks_ahead) {
  extern __shared__ Complex<double> ring_terms[]; // NOLINT(modernize-avoid-c-arrays)
  const Rings& rings = kernel.rings;
  auto* terms = uses_spill
                    ? rings.spill + std::int64_t{blockIdx.x} * rings.get_field_count() * pitch
                    : ring_terms;
  RingGroup<uses_spill> group{rings, terms, size, pitch, static_cast<int>(blockIdx.x) * size};
  do {
    if constexpr (!std::is_same_v<Kernel, TransformRings<TransformTarget::series>>) {
      group.load_terms();
      group.prefetch_inputs(blocks_ahead);
      group.template transform_fields<TransformTarget::points>(rings.inputs.fields);
    }
    group.visit_points(kernel);
    if (!std::is_same_v<Kernel, TransformRings<TransformTarget::points>> &&
        rings.outputs.fields > 0) {
      group.template transform_fields<TransformTarget::series>(rings.outputs.fields);
      group.store_terms();
    }
    if (uses_spill) __syncthreads();
  } while (uses_spill && (group.first += gridDim.x) < rings.count());
}

/// A pitch at which 8 threads on adjacent columns and butterflies have no bank conflicts.
inline int choose_ring_pitch(int pair_count, int columns) {
  const int residue = columns % 2 == 1 ? columns % 8 : (columns <= 4 ? 8 / columns : 1);
  return ceil_divide(pair_count, 8) * 8 + residue;
}

template <RingKernel<RingGroup<false>::Point, RingGroup<false>::Point> Kernel>
void run_schedule(OverRings, LaunchContext context, const Kernel& kernel) {
  const int max_bytes = context.device.max_shared_bytes;
  [[maybe_unused]] static const auto attribute_status = cudaFuncSetAttribute(
      over_rings<false, Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, max_bytes);
  const Rings& rings = kernel.rings;
  const auto get_pitch = [&](int size) {
    return choose_ring_pitch(rings.plan.pair_count, size * rings.get_field_count());
  };
  const auto get_shared_bytes = [&](int size) {
    return size * rings.get_field_count() * get_pitch(size) * int{sizeof(Complex<double>)};
  };
  // More rings per block give longer contiguous accesses, but fewer resident blocks to overlap
  // their phases. So the fraction of shared memory that a block may use depends on its column
  // count.
  const auto is_efficient = [&](int size) {
    constexpr int max_columns = 64, target_block_count = 512;
    const int columns = size * rings.get_field_count();
    return size <= 16 && columns <= max_columns &&
           get_shared_bytes(size) <= max_bytes / (columns <= 4 ? 2 : (columns <= 8 ? 4 : 8)) &&
           (columns <= 4 || rings.count() >= size * target_block_count);
  };
  int size = 1;
  while (is_efficient(2 * size)) size *= 2;
  const int bytes = get_shared_bytes(size),
            resident_blocks = bytes <= max_bytes / 4 ? 4 : (bytes <= max_bytes / 2 ? 2 : 1);
  const int threads = max_ring_threads / resident_blocks;
  if (bytes <= max_bytes)
    over_rings<false><<<ceil_divide(rings.count(), size), threads, bytes, context.cuda_stream>>>(
        kernel, size, get_pitch(size), resident_blocks * context.device.multiprocessor_count / 2);
  else
    over_rings<true>
        <<<std::min(rings.count(), Rings::spilled_ring_count), threads, 0, context.cuda_stream>>>(
            kernel, 1, get_pitch(1), Rings::spilled_ring_count);
  check_launch();
}

} // namespace barocline::exec::cuda
