#pragma once
// The elementary functions of BFM's rate laws.

#include <barocline/exec/outlined_math.hpp>
#include <barocline/models/ocean/biogeochemistry/reaction_model.hpp>

#include <utility>

namespace barocline::ocean::bfm {

using exec::abs, exec::any, exec::fma, exec::fast_log, exec::fast_pow, exec::logical_and, exec::max,
    exec::min, exec::reciprocal, exec::ScalarType, exec::select, exec::sqrt;
using exec::outlined::fast_exp;

/// BFM adds this value to denominators, and uses it as the minimum of limitation factors.
inline constexpr double small_value = 1e-20;
inline constexpr double zero_celsius = 273.15; ///< in K

/// numerator / denominator, for a denominator >= 0. The result for 0 / 0 is 0.
template <class Value>
BAROCLINE_INLINE Value divide_safely(const Value& numerator, const Value& denominator) {
  using Real = ScalarType<Value>;
  constexpr auto negligible = Real(sizeof(Real) == sizeof(double) ? 1e-200 : 1e-30);
  return numerator * reciprocal(denominator + negligible);
}

/// The Michaelis-Menten function x / (x + k).
template <class Value>
BAROCLINE_INLINE Value compute_saturation(const Value& x, ScalarType<Value> half_saturation) {
  return divide_safely(x, x + half_saturation);
}

/// The Hill function x^3 / (x^3 + k^3).
template <class Value>
BAROCLINE_INLINE Value compute_cubic_saturation(const Value& x, ScalarType<Value> half_saturation) {
  return compute_saturation(x * x * x, half_saturation * half_saturation * half_saturation);
}

/// c0 + c1 x + c2 x^2 + ... A coefficient is a constant or a `Value`.
template <class Value, class First, class... Rest>
BAROCLINE_INLINE Value evaluate_polynomial(const Value& x, const First& first,
                                           const Rest&... rest) {
  using Coefficient = std::conditional_t<std::is_arithmetic_v<First>, ScalarType<Value>, Value>;
  const auto constant = Value(static_cast<Coefficient>(first));
  if constexpr (sizeof...(Rest) == 0) return constant;
  else return fma(evaluate_polynomial(x, rest...), x, constant);
}

/// Calls `function` with std::integral_constant<int, n> for n from 0 to `count` - 1.
template <int count, int index = 0, class Function>
BAROCLINE_INLINE void repeat_unrolled(const Function& function) {
  if constexpr (index < count) {
    function(std::integral_constant<int, index>{});
    repeat_unrolled<count, index + 1>(function);
  }
}

} // namespace barocline::ocean::bfm
