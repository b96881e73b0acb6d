#pragma once
// Dithered rounding. In single precision, round-to-nearest drops every change below half a unit in
// the last place (ulp), so a slow term would never act. With a dither, the rounding error has zero
// mean over the steps.

#include <barocline/core/values.hpp>

#include <array>
#include <limits>
#include <type_traits>

namespace barocline::exec {

/// A value plus some small terms. In single precision the terms and `dither` ulps of the value are
/// summed first, so the total is rounded once; zero terms leave the value unchanged, except that a
/// power of two can move to the next number towards zero.
template <class Value, bool is_dithered = std::is_same_v<ScalarType<Value>, float>>
class UnbiasedSum {
public:
  BAROCLINE_INLINE UnbiasedSum(Value value, ScalarType<Value> dither) : value_(value), sum_(value) {
    // The increment lies between 0.75 and 1.5 ulps, and so rounds to exactly one.
    constexpr float increment = 0.75F * std::numeric_limits<float>::epsilon();
    if constexpr (is_dithered) sum_ = (fma(value, Value(increment), value) - value) * dither;
  }

  BAROCLINE_INLINE void add(Value term) { sum_ = sum_ + term; }
  BAROCLINE_INLINE void add_product(Value a, Value b) { sum_ = fma(a, b, sum_); }
  BAROCLINE_INLINE Value get_total() const {
    if constexpr (is_dithered) return value_ + sum_;
    else return sum_;
  }

private:
  Value value_, sum_;
};

template <class Value>
BAROCLINE_INLINE Value add_unbiased(Value value, Value change, ScalarType<Value> dither) {
  UnbiasedSum<Value> sum(value, dither);
  sum.add(change);
  return sum.get_total();
}

/// A low-discrepancy sequence in [-0.5, 0.5) over `step_index`. Additions to one value within a
/// step that depend on each other, such as Runge-Kutta stages, need different streams, from 0 to 2.
inline double compute_dither(std::int64_t step_index, int stream) {
  // 2^64 times the fractional parts of the golden ratio, sqrt(2) and sqrt(3).
  constexpr std::array<std::uint64_t, 3> increments{0x9E3779B97F4A7C15, 0x6A09E667F3BCC909,
                                                    0xBB67AE8584CAA73B};
  const std::uint64_t phase = static_cast<std::uint64_t>(step_index + 1) * increments.at(stream);
  // An odd multiple of 2^-21, so that an unchanged value never meets a tie.
  return (static_cast<double>(phase >> 44) + 0.5) * 0x1p-20 - 0.5;
}

} // namespace barocline::exec
