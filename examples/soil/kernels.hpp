#pragma once
// The physics, written once for the CPU and the GPU.

#include <barocline/exec/schedules.hpp>

namespace soil {

using namespace barocline::exec;

/// A forward Euler step of dT/dt = diffusivity (T_xx + T_zz). The halos must be filled.
struct Conduct {
  using Schedule = OverCells;
  using Result = void;

  Index3 cells;
  Layout layout;
  const double* current;
  double* next;
  double weight_x, weight_z; ///< diffusivity dt / spacing^2
  int bottom, top;           ///< the insulated levels, as local indices

  BAROCLINE_INLINE void operator()(Index3 cell) const {
    const double centre = current[layout.offset(cell)];
    const auto compute_difference = [&](Index3 offset) {
      return current[layout.offset(cell + offset)] - centre;
    };
    const double curvature_x = compute_difference({-1, 0, 0}) + compute_difference({1, 0, 0});
    const double curvature_z = (cell.z > bottom ? compute_difference({0, 0, -1}) : 0) +
                               (cell.z < top ? compute_difference({0, 0, 1}) : 0);
    next[layout.offset(cell)] = centre + weight_x * curvature_x + weight_z * curvature_z;
  }
};

/// The sum and the maximum of a field.
struct ComputeTotals : Reducing<1, 1> {
  using Real = double;

  Layout layout;
  const double* field;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    const auto value = site.load(field);
    return Totals<typename Site::Value, 1, 1>{{value}, {value}};
  }
};

} // namespace soil
