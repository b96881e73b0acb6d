#pragma once

#include <barocline/grid/box_grid.hpp>

#include <vector>

namespace barocline::numerics {

/// The separable operator -weight(z) (d2/dx2 + d2/dy2) - d/dz coupling(z) d/dz of a grid, with
/// second differences. A density profile would multiply `weights` and `couplings`.
struct PoissonOperator {
  explicit PoissonOperator(const BoxGrid& grid);

  Index3 cells;
  double dx, dy;                 ///< m
  std::vector<double> weights;   ///< the thickness of each level, in m
  std::vector<double> couplings; ///< the inverse centre distance by face, in m-1; 0 at both ends
};

/// The first `count` eigenvalues of the negative second difference with a period of `length` cells.
std::vector<double> compute_fourier_eigenvalues(int count, int length, double spacing);

/// The solutions of -d/dz coupling d/dz mode = eigenvalue * weight * mode. They are orthonormal
/// with respect to the weights.
struct VerticalModes {
  explicit VerticalModes(const PoissonOperator& poisson);

  double get_value(int mode, int level) const { return values[mode * eigenvalues.size() + level]; }

  std::vector<double> eigenvalues; ///< in m-2, increasing from 0
  std::vector<double> values;      ///< by mode, then by level
};

} // namespace barocline::numerics
