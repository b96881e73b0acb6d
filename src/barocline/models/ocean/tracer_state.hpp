#pragma once
// Compensated summation (Kahan 1965, Commun. ACM 8). In single precision a tracer is the sum of its
// value and a residual, which holds what rounding has removed from the value. Increments far below
// one ulp then still accumulate. In double precision there are no residuals.

#include <barocline/exec/schedules/over_ragged/contract.hpp>
#include <barocline/models/ocean/circulation/time_interpolant.hpp>

#include <type_traits>

namespace barocline::ocean {

template <class Real> inline constexpr bool is_compensated = std::is_same_v<Real, float>;

/// The values of some tracers, and their residuals in the same layout.
template <class Real> struct TracerState {
  Tracers<Real> values;
  Tracers<Real> residuals{}; ///< null unless `is_compensated<Real>`

  TracerState select_tracers(int first, int count = 1) const {
    return {values.get_subview(first, count),
            residuals.data != nullptr ? residuals.get_subview(first, count) : residuals};
  }

  BAROCLINE_INLINE double load(std::int64_t cell, int tracer) const {
    if constexpr (is_compensated<Real>)
      return double{values(cell, tracer)} + residuals(cell, tracer);
    else return values(cell, tracer);
  }

  BAROCLINE_INLINE void store(std::int64_t cell, int tracer, double value) const {
    const auto rounded = static_cast<Real>(value);
    values(cell, tracer) = rounded;
    if constexpr (is_compensated<Real>)
      residuals(cell, tracer) = static_cast<Real>(value - rounded);
  }
};

/// Returns `value + gain * scale`, and updates the tracer's residual at the site, if any. A
/// residual that would change the sign of the result is discarded, so non-negative tracers stay
/// non-negative.
template <class Site, class Real, class Value>
BAROCLINE_INLINE Value add_increment(const Site& at, const Tracers<Real>& residuals, int tracer,
                                     const Value& value, const Value& gain, const Value& scale) {
  using exec::fma, exec::select, exec::multiply_by_sign;
  const Value uncompensated = fma(gain, scale, value);
  if constexpr (is_compensated<Real>) {
    if (residuals.data == nullptr) return uncompensated;
    const Value increment = fma(gain, scale, at(residuals, tracer));
    const Value sum = value + increment;
    const auto has_same_sign = multiply_by_sign(sum, uncompensated) > Value(0);
    // `store` adds the site's cell index to the pointer.
    at.store(at.get_address(residuals, tracer) - at.cell,
             select(has_same_sign, increment - (sum - value), Value(0)));
    return select(has_same_sign, sum, uncompensated);
  } else {
    return uncompensated;
  }
}

/// Sets `to` to `from` plus the residuals, and keeps in the residuals what rounding removes.
struct AddResiduals {
  using Real = float;
  using Schedule = exec::OverRagged;
  using Result = void;

  exec::RaggedColumns ragged_grid;
  Tracers<Real> from, residuals, to;
  int count;

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& each) const {
    using Value = typename Site::Value;
    each([&](int tracer) BAROCLINE_LAMBDA {
      return std::array{add_increment(at, residuals, tracer, at(from, tracer), Value(0), Value(0))};
    });
  }
};

} // namespace barocline::ocean
