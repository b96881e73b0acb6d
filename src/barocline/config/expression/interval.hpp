// Interval arithmetic on the syntax tree of an expression.
#pragma once

#include <barocline/config/expression/tree.hpp>

namespace barocline::io {

/// What is known of a node's floating-point values over an interval of t. Both bounds are NaN if
/// every value is, and the range is (-inf, inf) if some values may be.
struct Enclosure {
  double lower = 0, upper = 0;
  /// Bound on the difference from a function that sampling resolves. It is 0 unless the interval
  /// may contain a jump, a kink, a singularity, or a feature much narrower than the interval.
  double unresolved_amplitude = 0;
  /// Estimate of the scatter that rounding adds to the values.
  double rounding_error = 0;

  bool is_nan() const { return std::isnan(lower); }
  bool is_constant() const { return lower == upper || is_nan(); }
  bool is_bounded() const { return std::isfinite(lower) && std::isfinite(upper); }
  bool may_be_nan() const { return lower == -HUGE_VAL && upper == HUGE_VAL; }
  bool contains_zero() const { return lower <= 0 && upper >= 0; }
  double get_width() const { return is_constant() ? 0 : upper - lower; }
  double get_min_magnitude() const { return std::max({lower, -upper, 0.0}); }
  double get_max_magnitude() const { return std::max(-lower, upper); }
};

/// Encloses the values of `tree` at the point `point` for `start` <= t <= `end`.
Enclosure compute_enclosure(const SyntaxTree& tree, const Expression::Point& point, double start,
                            double end);

} // namespace barocline::io
