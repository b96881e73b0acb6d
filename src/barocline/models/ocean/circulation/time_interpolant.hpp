#pragma once

#include <barocline/exec/positive_part.hpp>
#include <barocline/exec/ragged_columns.hpp>

namespace barocline::ocean {

using exec::Axis, exec::get_positive_part, exec::Tracers;

/// Linear interpolation between two records of a field on the device.
template <class Real> struct TimeInterpolant {
  const Real *first = nullptr, *second = nullptr;
  Real weight = 0; ///< of `second`, from 0 to 1

  bool operator==(const TimeInterpolant&) const = default;

  template <class Value> BAROCLINE_INLINE Value interpolate(const Value& a, const Value& b) const {
    using exec::fma;
    return fma(Value(weight), b - a, a);
  }
  BAROCLINE_INLINE Real operator[](std::int64_t index) const {
    return interpolate(first[index], second[index]);
  }
  template <class Site> BAROCLINE_INLINE auto operator()(const Site& at) const {
    return interpolate(at(first), at(second));
  }
};

/// Returns 1 / x, or 0 if x <= 0, as in padding and on closed faces.
template <class Value> BAROCLINE_INLINE Value invert_or_zero(const Value& x) {
  using exec::reciprocal, exec::select;
  return select(x > Value(0), reciprocal(x), Value(0));
}

} // namespace barocline::ocean
