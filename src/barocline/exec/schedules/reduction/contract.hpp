#pragma once
// Sums and maxima over cells that are independent of the order of evaluation.

#include <barocline/core/box.hpp>
#include <barocline/exec/totals.hpp>

#include <array>
#include <limits>

namespace barocline::exec {

/// Reduces `kernel(site)`, a `Totals`, over the cells of `kernel.layout`. `site.load(field)` loads
/// the cell's value and `site.level` is its z index. The kernel derives from `Reducing`, and is
/// run by `parallel::reduce`.
struct Reduction {};

/// Each summand is split into this many parts. Every part is a multiple of a unit that is large
/// enough for the sum of such parts to be exact, and therefore independent of their order.
inline constexpr int parts_per_sum = 3;

/// The partial result of a reduction; with a SIMD `Value`, one per lane.
template <int Sums, int Maxima, class Value = double> struct ReproducibleAccumulator {
  /// Adding and then subtracting one of these constants rounds a summand to a part's unit.
  using Rounders = std::array<double, std::size_t{parts_per_sum} * Sums>;

  std::array<Value, std::size_t{parts_per_sum} * Sums> parts;
  std::array<Value, Maxima + Sums> maxima; ///< the kernel's maxima, then max |summand| of each sum

  BAROCLINE_INLINE static ReproducibleAccumulator make_identity() {
    ReproducibleAccumulator accumulator{};
    for (int n = 0; n < Maxima; ++n)
      accumulator.maxima[n] = -std::numeric_limits<double>::infinity();
    return accumulator;
  }

  BAROCLINE_INLINE void add_term(int sum, Value term, const Rounders& rounders) {
    add_maximum(Maxima + sum, abs(term));
    for (int n = sum * parts_per_sum; n < (sum + 1) * parts_per_sum; ++n) {
      const Value part = (term + rounders[n]) - rounders[n];
      parts[n] = parts[n] + part;
      term = term - part;
    }
  }

  BAROCLINE_INLINE void add_maximum(int n, const Value& value) {
    maxima[n] = max(maxima[n], value);
  }

  BAROCLINE_INLINE void add_partial_result(const ReproducibleAccumulator& other) {
    for (int n = 0; n < parts_per_sum * Sums; ++n) parts[n] += other.parts[n];
    for (int n = 0; n < Maxima + Sums; ++n) add_maximum(n, other.maxima[n]);
  }
};

/// The base of a kernel with `Sums` sums and `Maxima` maxima.
template <int Sums, int Maxima> struct Reducing {
  using Schedule = Reduction;
  using Result = ReproducibleAccumulator<Sums, Maxima>;
  static constexpr int sum_count = Sums, maximum_count = Maxima;
  typename Result::Rounders rounders{};
};

/// The scalar `site` argument of a `Reduction` kernel.
template <class Real> struct CellAccessor {
  using Value = Real;
  std::int64_t offset;
  int level;

  BAROCLINE_INLINE Real load(const Real* field) const { return field[offset]; }
};

template <class Kernel>
concept ReductionKernel =
    std::derived_from<Kernel, Reducing<Kernel::sum_count, Kernel::maximum_count>> &&
    requires(const Kernel& kernel, CellAccessor<typename Kernel::Real> site) {
      { kernel.layout } -> std::convertible_to<Layout>;
      {
        kernel(site)
      } -> std::same_as<Totals<typename Kernel::Real, Kernel::sum_count, Kernel::maximum_count>>;
    };

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/reduction/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/reduction/cpu.hpp>
#endif
