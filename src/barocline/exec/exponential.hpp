#pragma once
// exp, log and pow for scalars and SIMD vectors. They are cheaper than those of math.hpp, and the
// same in every lane, but their rounding depends on the target and they ignore special values.

#include <barocline/exec/float_bits.hpp>

#include <limits>
#include <numbers>

namespace barocline::exec {
namespace exponential_detail {

/// ln 2 in two parts; the product of the first with any binary exponent is exact.
inline constexpr double ln2_high = 0x1.62ep-1, ln2_low = 3.1946184945309417232e-5;

constexpr double compute_factorial(int n) { return n > 1 ? n * compute_factorial(n - 1) : 1; }

/// The sum of r^(n - power) degree! / n! for n from `power` to `degree`. These integer coefficients
/// are short enough to be immediate operands on a GPU.
template <int degree, int power, class Value>
BAROCLINE_INLINE Value sum_exp_series(const Value& r) {
  constexpr auto coefficient =
      static_cast<ScalarType<Value>>(compute_factorial(degree) / compute_factorial(power));
  if constexpr (power == degree) return Value(coefficient);
  else return fma(sum_exp_series<degree, power + 1>(r), r, Value(coefficient));
}

/// The sum of 2 s^(n - power) / n for odd n from `power` to `degree`.
template <int degree, int power = 1, class Value>
BAROCLINE_INLINE Value sum_atanh_series(const Value& s_squared) {
  const auto coefficient = Value(static_cast<ScalarType<Value>>(2.0 / power));
  if constexpr (power == degree) return coefficient;
  else return fma(sum_atanh_series<degree, power + 2>(s_squared), s_squared, coefficient);
}

} // namespace exponential_detail

/// e^x with a relative error below 2 epsilon, saturating so that the result is finite and normal.
template <RealValue Value> BAROCLINE_INLINE Value fast_exp(Value x) {
  using namespace exponential_detail;
  using Real = ScalarType<Value>;
  constexpr bool is_double = sizeof(Real) == sizeof(double);
  constexpr int degree = is_double ? 13 : 7;
  constexpr Real max_argument = is_double ? 707.5 : 86.5;
  constexpr auto inverse_factorial = static_cast<Real>(1 / compute_factorial(degree));
  constexpr Real log2_e = std::numbers::log2e_v<Real>, shift = rounding_shift<Real>;
  x = select(abs(x) > Value(max_argument), multiply_by_sign(Value(max_argument), x), x);
  const Value shifted_exponent = fma(x, Value(log2_e), Value(shift));
  const Value exponent = shifted_exponent - shift;
  const Value remainder =
      fma(exponent, Value(Real(-ln2_low)), fma(exponent, Value(Real(-ln2_high)), x));
  const Value tail =
      fma(sum_exp_series<degree, 3>(remainder), remainder * inverse_factorial, Value(0.5));
  return fma(fma(tail, remainder, Value(1)), remainder, Value(1)) *
         scale_by_power_of_two(Value(1), shifted_exponent);
}

/// The natural logarithm with a relative error below 4 epsilon, for a finite `x`. Below the
/// smallest normal number it saturates at the logarithm of that number.
template <RealValue Value> BAROCLINE_INLINE Value fast_log(Value x) {
  using namespace exponential_detail;
  using Real = ScalarType<Value>;
  constexpr Real min_normal = std::numeric_limits<Real>::min();
  const auto [exponent, fraction] = split_exponent(max(x, Value(min_normal)));
  const Value s = fraction * reciprocal(fraction + Real(2));
  const Value series = sum_atanh_series<sizeof(Real) == sizeof(double) ? 19 : 9>(s * s);
  return fma(exponent, Value(Real(ln2_high)), fma(s, series, exponent * Real(ln2_low)));
}

/// x^y for x >= 0, with a relative error of about (2 + 4 |y ln x|) epsilon.
template <RealValue Value>
BAROCLINE_INLINE Value fast_pow(const Value& x, const std::type_identity_t<Value>& y) {
  return select(logical_and(x <= Value(0), y > Value(0)), Value(0), fast_exp(y * fast_log(x)));
}

} // namespace barocline::exec
