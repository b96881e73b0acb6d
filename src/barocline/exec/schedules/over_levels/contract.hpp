#pragma once

#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/exec/totals.hpp>

namespace barocline::exec {

/// Reduces `kernel(site)`, a `Totals`, over each of `kernel.levels`, in double precision and in an
/// order that is independent of the thread count. Run by `parallel::LevelSums`.
struct OverLevels {};

/// The base of a kernel with `Sums` sums and `Maxima` maxima per level.
template <int Sums, int Maxima = 0> struct ReducingLevels {
  using Schedule = OverLevels;
  using Result = void;
  static constexpr int sum_count = Sums, maximum_count = Maxima;
  /// The maximum number of partial results per level.
  static constexpr int max_partial_count = 16;
  double* totals = nullptr;  ///< output for each level: the sums, then the maxima
  double* partial = nullptr; ///< scratch for `max_partial_count` times as many values
};

template <class Kernel>
concept LevelKernel =
    StencilKernel<Kernel> &&
    std::derived_from<Kernel, ReducingLevels<Kernel::sum_count, Kernel::maximum_count>> &&
    std::invocable<const Kernel&, const StencilAccessor<typename Kernel::Real>&>;

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_levels/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_levels/cpu.hpp>
#endif
