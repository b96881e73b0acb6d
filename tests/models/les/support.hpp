#pragma once

#include "support/support.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <numbers>

namespace barocline::test {

inline constexpr double two_pi = 2 * std::numbers::pi;

/// An inviscid fluid at rest between free-slip walls. `size` is in m.
inline Overrides make_quiescent_box(exec::Index3 cells, exec::Triple<double> size) {
  Overrides settings{"initial.u=0", "initial.v=0", "closure.viscosity=0"};
  for (const exec::Axis axis : exec::all_axes) {
    settings.push_back(fmt::format("grid.n{}={}", exec::get_axis_letter(axis), cells[axis]));
    settings.push_back(fmt::format("domain.l{}={}", exec::get_axis_letter(axis), size[axis]));
  }
  return settings;
}

/// The built-in case to which the overrides of `make_quiescent_box` apply.
inline const std::string base_case = "les/taylor-green";

inline const Overrides with_deardorff{"closure.kind=deardorff", "closure.viscosity="};
inline const Overrides with_smagorinsky{"closure.kind=smagorinsky", "closure.viscosity="};

/// The maximum absolute difference between a field and `compute_exact(x, y, z)` at the field's
/// points.
template <class Exact>
double compute_max_error(TestSimulation& flow, const std::string& name,
                         const Exact& compute_exact) {
  const auto& dimensions = flow.get_plan()
                               .get_diagnostics()
                               .find_diagnostic(diagnostics::Kind::field, name)
                               ->metadata.dimensions;
  std::array<Values, 3> points{Values{0}, {0}, {0}};
  for (const io::Coordinate& coordinate : flow.get_plan().get_experiment().coordinates(1))
    if (std::ranges::contains(dimensions, coordinate.variable.name))
      points[static_cast<int>(coordinate.axis)] = coordinate.values;
  Values expected;
  for (const double z : points[2])
    for (const double y : points[1])
      for (const double x : points[0]) expected.push_back(compute_exact(x, y, z));
  return compute_max_difference(flow.get_field(name), expected);
}

/// Returns `values` with 0 for each NaN.
inline Values replace_missing_with_zero(Values values) {
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, 0);
  return values;
}

} // namespace barocline::test
