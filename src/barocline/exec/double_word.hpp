#pragma once
// Error-free transformations (Knuth, Dekker) on scalars and SIMD vectors. They are exact unless an
// intermediate result overflows or underflows, and so agree on targets with and without FMA.

#include <barocline/exec/float_bits.hpp>

namespace barocline::exec {

/// The unevaluated sum `high` + `low`, where `low` is much smaller than `high`.
template <RealValue Value> struct DoubleWord {
  Value high, low;
};

/// a + b with its rounding error. Requires |a| >= |b|, or a = 0.
template <RealValue Value>
BAROCLINE_INLINE DoubleWord<Value> add_exactly(const Value& a, const Value& b) {
  const Value sum = a + b;
  return {sum, (a - sum) + b};
}

/// Splits `value` into two parts with at most half of its significant bits each.
template <RealValue Value>
BAROCLINE_INLINE DoubleWord<Value> split_significand(const Value& value) {
  using Real = ScalarType<Value>;
  constexpr auto factor = static_cast<Real>((1 << (fraction_bit_count<Real> / 2 + 1)) + 1);
  const Value scaled = value * factor;
  const Value high = scaled - (scaled - value);
  return {high, value - high};
}

/// a * b with its rounding error.
template <RealValue Value>
BAROCLINE_INLINE DoubleWord<Value> multiply_exactly(const Value& a, const Value& b) {
  const Value product = a * b;
  if constexpr (has_hardware_fma) {
    return {product, fma(a, b, -product)};
  } else {
    const DoubleWord<Value> x = split_significand(a), y = split_significand(b);
    return {product,
            (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low};
  }
}

/// a * b to about twice the working precision.
template <RealValue Value>
BAROCLINE_INLINE DoubleWord<Value> multiply_words(const DoubleWord<Value>& a,
                                                  const DoubleWord<Value>& b) {
  const DoubleWord<Value> product = multiply_exactly(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

} // namespace barocline::exec
