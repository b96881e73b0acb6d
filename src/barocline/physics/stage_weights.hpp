#pragma once
// The coefficients of a Runge-Kutta stage in kernels.

#include <barocline/exec/rounding.hpp>
#include <barocline/physics/constants.hpp>

namespace barocline::physics {

using exec::add_unbiased;

/// Williamson's scheme accumulates a tendency, which is proportional to the previous stage's
/// increment, so two copies of the state suffice:
/// next = current + history_weight * (current - previous) + stage_dt * tendency.
template <class Real> struct StageWeights {
  Real history_weight;
  Real stage_dt; ///< s
  Real dither;   ///< for `add_unbiased`

  /// Returns `value` + stage_dt * `tendency`, rounded without bias in single precision.
  template <class Value> BAROCLINE_INLINE Value add_tendency(Value value, Value tendency) const {
    return add_unbiased(value, tendency * stage_dt, dither);
  }
};

/// Keeps a scalar at or above `value` at the end of the step. A step is the initial state plus the
/// stages' tendencies with positive weights, so it suffices that every partial sum stays above the
/// bound. The stage values themselves may fall below it.
template <class Real> struct LowerBound {
  static constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
  /// Smaller amounts are not transported, so that no product underflows.
  static constexpr Real min_magnitude = std::numeric_limits<Real>::min() / epsilon;

  Real value;
  /// The partial sum is newer + older_fraction * (older - newer), of two successive stage values.
  Real older_fraction;
  Real inverse_duration; ///< 1 / (dt * the weight of this stage's tendency), in s-1

  /// The loss rate in this stage that reduces the partial sum to the bound, less a margin for the
  /// rounding of the stage values.
  template <class Value>
  BAROCLINE_INLINE Value compute_max_loss_rate(Value newer, Value older) const {
    const Value rounding_margin =
        fma(abs(newer) + abs(older), Value(32 * epsilon), Value(min_magnitude));
    const Value partial_sum = fma(older - newer, Value(older_fraction), newer);
    return max(partial_sum - value - rounding_margin, Value(0)) * inverse_duration;
  }
};

} // namespace barocline::physics
