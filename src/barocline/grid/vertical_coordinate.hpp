#pragma once

#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/grid/box_grid.hpp>
#include <barocline/grid/c_grid.hpp>

#include <algorithm>
#include <functional>

namespace barocline::numerics {

/// `BoxGrid::heights` from the heights of the cell centres, in m, with faces midway between them.
/// If `centres` has another length than `level_count`, it is interpolated in the level index.
std::vector<double> make_heights_from_centres(const std::vector<double>& centres, int level_count,
                                              double top);

/// `BoxGrid::heights` from `stretch`, which maps a height of the uniform grid to the stretched one.
std::vector<double> make_stretched_heights(const std::function<double(double)>& stretch,
                                           int level_count, double top);

/// The levels whose cell centres lie in [bottom, top], in m.
exec::LevelRange find_levels_between(const BoxGrid& grid, double bottom, double top);

/// The metrics of levels -1 to nz. The two outer entries repeat their neighbours.
template <class Real>
std::vector<c_grid::LevelMetrics<Real>> make_level_metrics(const BoxGrid& grid) {
  const int top = grid.cells.z - 1;
  std::vector<c_grid::LevelMetrics<Real>> levels;
  for (int index = -1; index <= top + 1; ++index) {
    const int k = std::clamp(index, 0, top);
    c_grid::LevelMetrics<Real>& level = levels.emplace_back();
    level.thickness = grid.get_thickness(k);
    level.inverse_thickness = 1 / grid.get_thickness(k);
    level.inverse_centre_distance = index > 0 && index <= top ? 1 / grid.get_centre_distance(k) : 0;
    level.inverse_centre_span = 1 / (grid.get_centre_distance(k) + grid.get_centre_distance(k + 1));
    level.weight_below = grid.get_thickness(std::max(0, k - 1)) / grid.get_centre_distance(k);
    level.weight_above = grid.get_thickness(k) / grid.get_centre_distance(k);
    level.floor_distance = grid.get_centre(Axis::z, k) - grid.get_face(Axis::z, k);
    level.ceiling_distance = grid.get_face(Axis::z, k + 1) - grid.get_centre(Axis::z, k);
  }
  return levels;
}

} // namespace barocline::numerics
