#pragma once
// exp, log and pow for kernels: float and double, as scalars (also on the GPU) and SIMD vectors.
//
// The results are bitwise identical on every target and in every lane. For that, the functions use
// only correctly rounded +, -, * and /, and they treat subnormal arguments and results as zero, as
// most targets do in hardware. Every NaN result is the default quiet NaN. Otherwise the special
// values are those of C's Annex F. The functions have no branches and no tables. The error bounds
// are established by sampling, which found at most 0.86 ULP.
//
// Call them qualified or after `using exec::exp`: with only a using-directive, overload resolution
// prefers the C library's functions for double.

#include <barocline/exec/double_word.hpp>

#include <numbers>
#include <type_traits>

namespace barocline::exec {
namespace math_detail {

template <std::floating_point Real> struct Constants {
  using Limits = std::numeric_limits<Real>;
  static constexpr bool is_double = sizeof(Real) == sizeof(double);
  static constexpr Real infinity = Limits::infinity(), nan = Limits::quiet_NaN(),
                        min_normal = Limits::min();
  /// ln 2 in two parts; the product of the first with any binary exponent is exact.
  static constexpr auto ln2_high = static_cast<Real>(is_double ? 0x1.62e42feep-1 : 0x1.62e4p-1);
  static constexpr auto ln2_low =
      static_cast<Real>(is_double ? 1.90821492927058770002e-10 : 1.42860682030941723212e-6);
  /// 2/3 in two parts.
  static constexpr Real two_thirds_high = Real(2) / 3;
  static constexpr Real two_thirds_low = is_double ? Limits::epsilon() / 6 : -Limits::epsilon() / 6;
  /// The highest powers of the Taylor series of exp(r) and of atanh(s).
  static constexpr int exp_degree = is_double ? 13 : 7, atanh_degree = is_double ? 25 : 11;
};

/// The sum of r^(n - power) / n! for n from `power` to `exp_degree`. `factorial` is `power`!.
template <int power, std::int64_t factorial, class Value>
BAROCLINE_INLINE Value sum_exp_series(const Value& r) {
  using Real = ScalarType<Value>;
  constexpr auto coefficient = static_cast<Real>(1.0 / factorial);
  if constexpr (power == Constants<Real>::exp_degree) return coefficient;
  else return sum_exp_series<power + 1, factorial*(power + 1)>(r) * r + coefficient;
}

/// The sum of 2 s^(n - power) / n for odd n from `power` to `atanh_degree`.
template <int power, class Value> BAROCLINE_INLINE Value sum_atanh_series(const Value& s_squared) {
  using Real = ScalarType<Value>;
  constexpr auto coefficient = static_cast<Real>(2.0 / power);
  if constexpr (power == Constants<Real>::atanh_degree) return coefficient;
  else return sum_atanh_series<power + 2>(s_squared) * s_squared + coefficient;
}

/// exp(x.high + x.low) = 2^k exp(r), with |r| <= ln(2) / 2. The result for NaN is unspecified.
template <class Value> BAROCLINE_INLINE Value compute_exp(const DoubleWord<Value>& x) {
  using Real = ScalarType<Value>;
  using C = Constants<Real>;
  constexpr Real log2_e = std::numbers::log2e_v<Real>, shift = rounding_shift<Real>,
                 max_exponent = exponent_bias<Real>;
  const Value shifted_k = x.high * log2_e + shift;
  const Value k = shifted_k - shift;
  const Value r_high = x.high - k * C::ln2_high; // exact
  const Value r_low = x.low - k * C::ln2_low;
  const Value r = r_high + r_low;
  const DoubleWord<Value> linear_part = add_exactly(Value(1), r_high);
  const Value exp_r =
      linear_part.high + (linear_part.low + (r_low + r * r * sum_exp_series<2, 2>(r)));
  const Value exponent = select(exp_r < Value(1), k - Real(1), k);
  const Value result = select(exponent > Value(max_exponent), Value(C::infinity),
                              scale_by_power_of_two(exp_r, shifted_k));
  return select(exponent < Value(1 - max_exponent), Value(0), result);
}

/// log(x) for positive normal `x`, with about 11 more correct bits than `Value` has. It sums
/// k ln 2 + 2 s + s^3 (2/3 + 2/5 s^2 + ...), where s = f / (2 + f).
template <class Value> BAROCLINE_INLINE DoubleWord<Value> compute_extended_log(const Value& x) {
  using Real = ScalarType<Value>;
  using C = Constants<Real>;
  using Word = DoubleWord<Value>;
  const auto [k, f] = split_exponent(x);
  const Word denominator = add_exactly(Value(2), f);
  const Value inverse = Value(1) / denominator.high;
  const Value quotient = f * inverse;
  const Word product = multiply_exactly(quotient, denominator.high);
  const Word s{quotient,
               (((f - product.high) - product.low) - quotient * denominator.low) * inverse};
  const Word s_squared = multiply_words(s, s);
  Word series = add_exactly(Value(C::two_thirds_high),
                            (s_squared.high + s_squared.low) * sum_atanh_series<5>(s_squared.high));
  series.low = series.low + C::two_thirds_low;
  const Word cubic_part = multiply_words(multiply_words(s_squared, s), series);
  const Word linear_part = add_exactly(k * C::ln2_high, s.high + s.high);
  const Word sum = add_exactly(linear_part.high, cubic_part.high);
  return add_exactly(sum.high, (linear_part.low + sum.low) + ((s.low + s.low) + cubic_part.low) +
                                   k * C::ln2_low);
}

/// `magnitude` must be >= 0. Infinity counts as an integer.
template <class Value> BAROCLINE_INLINE auto is_integer(const Value& magnitude) {
  using Real = ScalarType<Value>;
  constexpr Real all_integers_from = 1 / std::numeric_limits<Real>::epsilon();
  const Value clamped = min(magnitude, Value(all_integers_from));
  return (clamped + all_integers_from) - all_integers_from == clamped;
}

/// `result`, or the default quiet NaN where `argument` is NaN.
template <class Value>
BAROCLINE_INLINE Value propagate_nan(const Value& argument, const Value& result) {
  using C = Constants<ScalarType<Value>>;
  return select(argument <= Value(C::infinity), result, Value(C::nan));
}

} // namespace math_detail

/// e^x, with an error below 1 ULP. Overflows to infinity, and underflows to 0.
template <RealValue Value> BAROCLINE_INLINE Value exp(Value x) {
  return math_detail::propagate_nan(x, math_detail::compute_exp(DoubleWord<Value>{x, Value(0)}));
}

/// The natural logarithm, with an error below 1 ULP. It is -infinity for 0, and NaN for x < 0.
template <RealValue Value> BAROCLINE_INLINE Value log(Value x) {
  using Real = ScalarType<Value>;
  using C = math_detail::Constants<Real>;
  // log(1 + f) = 2 atanh(s) = f - f^2/2 + s (f^2/2 + remainder), whose leading term is exact.
  const auto [k, f] = split_exponent(x);
  const Value s = f / (f + Real(2));
  const Value remainder = s * s * math_detail::sum_atanh_series<3>(s * s);
  const Value half_f_squared = f * f * Real(0.5);
  const DoubleWord<Value> leading = add_exactly(k * C::ln2_high, f);
  Value result =
      leading.high +
      (leading.low - (half_f_squared - (s * (half_f_squared + remainder) + k * C::ln2_low)));
  result = select(x < Value(C::infinity), result, Value(C::infinity));
  result = select(x < Value(C::min_normal), Value(-C::infinity), result);
  return select(x > Value(-C::min_normal), result, Value(C::nan));
}

/// x^y, with an error below 1 ULP. It is NaN for finite x < 0 unless y is an integer.
template <RealValue Value> BAROCLINE_INLINE Value pow(Value x, std::type_identity_t<Value> y) {
  using namespace math_detail;
  using Real = ScalarType<Value>;
  using C = Constants<Real>;
  // Any larger |y| overflows or underflows unless |x| = 1; the bound keeps the products finite.
  constexpr Real max_power = 0x1p70;
  const Value zero(0), infinity(C::infinity), base = abs(x);
  const Value clamped_y = max(Value(-max_power), min(y, Value(max_power)));
  Value result =
      compute_exp(multiply_words(compute_extended_log(base), DoubleWord<Value>{clamped_y, zero}));
  result = select(logical_and(x < zero, !is_integer(abs(y))), Value(C::nan), result);
  result = select(base < Value(C::min_normal), select(y > zero, zero, infinity), result);
  result = select(base == infinity, select(y > zero, infinity, zero), result);
  const auto is_odd = logical_and(is_integer(abs(y)), !is_integer(abs(y) * Real(0.5)));
  result = propagate_nan(x, propagate_nan(y, select(is_odd, multiply_by_sign(result, x), result)));
  return select(abs(y) < Value(C::min_normal), Value(1), select(x == Value(1), Value(1), result));
}

} // namespace barocline::exec
