#pragma once
// Access to the IEEE 754 representation of scalars and SIMD vectors.

#include <barocline/core/values.hpp>

#include <limits>
#include <numbers>

namespace barocline::exec {

/// The representation of `value`: a `BitsType` for a scalar, and a vector of them for a SIMD value.
template <RealValue Value> BAROCLINE_INLINE auto to_bits(const Value& value) {
  if constexpr (std::floating_point<Value>) return __builtin_bit_cast(BitsType<Value>, value);
  else return __builtin_bit_cast(typename Value::BitsVector, value.lanes);
}

/// The inverse of `to_bits`.
template <RealValue Value, class Bits> BAROCLINE_INLINE Value from_bits(Bits bits) {
  if constexpr (std::floating_point<Value>) return __builtin_bit_cast(Value, bits);
  else return __builtin_bit_cast(typename Value::Vector, bits);
}

/// The stored bits of the significand: 23 for float and 52 for double.
template <std::floating_point Real>
inline constexpr int fraction_bit_count = std::numeric_limits<Real>::digits - 1;
template <std::floating_point Real>
inline constexpr int exponent_bias = std::numeric_limits<Real>::max_exponent - 1;

/// Adding this to a much smaller value rounds that to an integer, which the low bits of the sum
/// then contain in two's complement.
template <std::floating_point Real>
inline constexpr auto rounding_shift =
    static_cast<Real>(BitsType<Real>{3} << (fraction_bit_count<Real> - 1));

/// `value` * 2^k, where `shifted_exponent` is k + `rounding_shift`. `value` and the result must be
/// normal numbers; the function is then exact.
template <RealValue Value>
BAROCLINE_INLINE Value scale_by_power_of_two(const Value& value, const Value& shifted_exponent) {
  return from_bits<Value>(to_bits(value) +
                          (to_bits(shifted_exponent) << fraction_bit_count<ScalarType<Value>>));
}

/// 2^exponent (1 + fraction), with 1 + fraction in [sqrt(1/2), sqrt(2)).
template <class Value> struct SplitValue {
  Value exponent, fraction;
};

/// `x` must be positive and normal.
template <RealValue Value> BAROCLINE_INLINE SplitValue<Value> split_exponent(const Value& x) {
  using Real = ScalarType<Value>;
  constexpr Real sqrt_half = std::numbers::sqrt2_v<Real> / 2, shift = rounding_shift<Real>;
  constexpr Real biased_shift = shift + exponent_bias<Real>;
  constexpr BitsType<Real> fraction_mask = (BitsType<Real>{1} << fraction_bit_count<Real>)-1;
  const auto bits = to_bits(x) + (to_bits(Real(1)) - to_bits(sqrt_half));
  return {from_bits<Value>((bits >> fraction_bit_count<Real>)+to_bits(shift)) - biased_shift,
          from_bits<Value>((bits & fraction_mask) + to_bits(sqrt_half)) - Real(1)};
}

} // namespace barocline::exec
