#pragma once

#include <barocline/exec/cuda/async_copy.cuh>
#include <barocline/exec/ragged_columns.hpp>

namespace barocline::exec::cuda {

/// Accesses one cell of ragged columns.
template <class Real> struct RaggedAccessor {
  using Value = Real;

  const RaggedColumns& columns;
  int cell;
  bool is_idle = false;    ///< set for a thread without a cell, which only takes part in barriers
  bool prefetches = false; ///< set for the visited cell, whose loads prefetch the following tracers

  template <Axis axis, int shift> __device__ RaggedAccessor shift_by() const {
    if constexpr (axis == Axis::z) return {columns, cell + shift};
    const int4 links = __ldg(reinterpret_cast<const int4*>(columns.links) + cell);
    if constexpr (axis == Axis::x) return {columns, shift < 0 ? links.x : links.y};
    return {columns, shift < 0 ? links.z : links.w};
  }

  __device__ Real operator()(const Real* field) const { return __ldg(field + cell); }
  __device__ Real operator()(const Tracers<Real>& tracers, int n) const {
    constexpr int prefetch_distance = 4;
    if (prefetches && n + prefetch_distance < tracers.count)
      prefetch_l2(get_address(tracers, n) + prefetch_distance * gpu_chunk_size);
    return __ldg(get_address(tracers, n));
  }
  __device__ Real load_column_value(const Real* field) const {
    return __ldg(field + __ldg(columns.slot_columns + cell));
  }
  __device__ void store(Real* field, Real value) const {
    if (!is_idle) field[cell] = value;
  }

  __device__ Real* get_address(const Tracers<Real>& tracers, int n) const {
    const unsigned lane = cell % unsigned{gpu_chunk_size};
    Real* first =
        tracers.data + (std::uint64_t{cell - lane} * static_cast<unsigned>(tracers.stored) + lane);
    // Prevents the compiler from recomputing the full address for each tracer.
    asm("" : "+l"(first));
    __builtin_assume(__isGlobal(first));
    return first + std::int64_t{n} * gpu_chunk_size;
  }
};

/// Computes two tracers before it consumes either, so that the latencies of their loads overlap.
template <class ComputeValue, class Consume>
__device__ __forceinline__ void
for_each_tracer(int first, int last, const ComputeValue& compute_value, const Consume& consume) {
  BAROCLINE_NO_UNROLL
  for (; first + 2 <= last; first += 2) {
    const auto first_value = compute_value(first);
    const auto second_value = compute_value(first + 1);
    consume(first, first_value);
    consume(first + 1, second_value);
  }
  if (first < last) consume(first, compute_value(first));
}

} // namespace barocline::exec::cuda
