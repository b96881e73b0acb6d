#include <barocline/models/les/dynamics/lower_bound.hpp>

namespace barocline::les {
namespace {

/// A scalar is signed if its bound is below minus this fraction of its maximum. A bound at the
/// discrete minimum would clip the troughs of a smooth wave.
constexpr double signed_fraction = 0.1;

/// Extends the range `tendency` by the negative and positive parts of `factor` * `range`.
void widen_range(ValueRange& tendency, ValueRange range, double factor) {
  tendency.min += std::min({0.0, range.min * factor, range.max * factor});
  tendency.max += std::max({0.0, range.min * factor, range.max * factor});
}

} // namespace

std::optional<double> find_lower_bound(const Scalar& scalar, const numerics::BoxGrid& grid,
                                       ValueRange range, ValueRange source_range,
                                       const InputTime& step) {
  ValueRange tendency = scalar.compute_obstacle_tendency_range(grid);
  widen_range(tendency, source_range, scalar.compute_source_factor(step));
  widen_range(tendency, scalar.get_floor_flux_range(),
              scalar.compute_flux_factor(step) / grid.get_thickness(0));
  const double min_surface_value =
      scalar.compute_surface_value(step).value_or(0) +
      (scalar.surface_offsets.empty() ? 0 : std::ranges::min(scalar.surface_offsets));
  const double bound = std::min({0.0, range.min + tendency.min * step.dt, min_surface_value});
  if (bound < -signed_fraction * (range.max + tendency.max * step.dt)) return {};
  return bound;
}

} // namespace barocline::les
