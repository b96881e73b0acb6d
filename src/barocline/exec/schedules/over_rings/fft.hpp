#pragma once
// The FFT passes and the maximum that both back ends of OverRings use.

#include <barocline/exec/atomic.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>

#include <limits>

namespace barocline::exec {

/// Converts coefficients k and `pair_count` - k of a real series to those of the half-length
/// complex one. The inverse conversion, for `TransformTarget::series`, includes a factor of 2.
template <TransformTarget target, class Value>
BAROCLINE_INLINE void convert_real_pair(const RingPlan& plan, int k, Complex<Value>& low,
                                        Complex<Value>& high) {
  const Complex<double> twiddle = plan.roots[k].multiply_by_i();
  const auto sum = low + high.conjugate();
  const auto difference =
      (low - high.conjugate())
          .multiply_by(target == TransformTarget::points ? twiddle : twiddle.conjugate());
  low = sum + difference;
  high = (sum - difference).conjugate();
}

// NOLINTBEGIN(bugprone-implicit-widening-*): rings are short, and GPUs index faster in 32 bits
/// One butterfly on values `stride` apart, with twiddle factors `twiddle_stride` roots apart.
/// Synthesis decimates in time and analysis is its adjoint, so no reordering pass is needed.
template <int radix, TransformTarget target, class Value>
BAROCLINE_INLINE void apply_pass_butterfly(const RingPlan& plan, Complex<Value>* values, int stride,
                                           int twiddle_stride) {
  const Complex<double>* roots = plan.roots;
  std::array<Complex<Value>, radix> z;
  BAROCLINE_UNROLL
  for (int j = 0; j < radix; ++j)
    z[target == TransformTarget::points ? j : (radix - j) % radix] = values[j * stride];
  if constexpr (target == TransformTarget::series) apply_butterfly<radix>(z);
  if (stride > 1) {
    // On a GPU a multiplication is cheaper than a load, so only every fourth power is loaded.
    std::array<Complex<double>, radix> powers;
    BAROCLINE_UNROLL
    for (int j = 1; j < radix; ++j) {
      if (sizeof(Value) > sizeof(double) || j == 1 || j % 4 == 0)
        powers[j] = roots[j * twiddle_stride];
      else
        powers[j] = j < 4 ? powers[j - 1].multiply_by(powers[1])
                          : powers[j - j % 4].multiply_by(powers[j % 4]);
      z[j] =
          z[j].multiply_by(target == TransformTarget::points ? powers[j] : powers[j].conjugate());
    }
  }
  if constexpr (target == TransformTarget::points) apply_butterfly<radix>(z);
  BAROCLINE_UNROLL
  for (int j = 0; j < radix; ++j) values[j * stride] = z[j];
}
// NOLINTEND(bugprone-implicit-widening-*)

/// Calls `pass.template operator()<radix>(stride)` for each FFT pass in order.
template <TransformTarget target, class Pass, int... radices>
BAROCLINE_INLINE void for_each_pass(const RingPlan& plan, const Pass& pass,
                                    std::integer_sequence<int, radices...> /*all*/) {
  int stride = target == TransformTarget::points ? 1 : plan.pair_count;
  BAROCLINE_NO_UNROLL
  for (int n = 0; n < plan.pass_count; ++n) {
    const int radix = plan.radices[target == TransformTarget::points ? n : plan.pass_count - 1 - n];
    if (target == TransformTarget::series) stride /= radix;
    ((radix == radices ? pass.template operator()<radices>(stride) : void()), ...);
    if (target == TransformTarget::points) stride *= radix;
  }
}

/// Returns max(`current_max`, `next`), with NaN converted to infinity so that it propagates.
template <class Value> BAROCLINE_INLINE Value update_maximum(Value current_max, Value next) {
  return max(current_max, min(next, Value(std::numeric_limits<double>::infinity())));
}

BAROCLINE_INLINE void store_maximum(const Rings& rings, double value) {
  atomic_min(rings.maximum_bits, ~__builtin_bit_cast(std::uint64_t, value));
}

} // namespace barocline::exec
