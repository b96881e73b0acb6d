#pragma once

#include <barocline/models/shell/diagnostics/evaluation/series_transform.hpp>

namespace barocline::shell {

/// Solves div(density grad p) = div F, with density dp/dr = F_r at the walls, in weak form. One
/// radial eigenbasis diagonalises the operators of all degrees.
class PotentialSolver {
public:
  /// `state` must outlive the solver.
  explicit PotentialSolver(const SpectralState& state);

  /// Writes p to `potential`, for the vector F that `transform` has just analysed at the grid
  /// radii. The mean of p over the outer wall is 0.
  void solve_potential(SeriesTransform& transform, SlotView potential) const;

private:
  const SpectralState& state_;
  exec::Buffer<double> projection_;          ///< indexed (q or s, radius, eigenfunction)
  exec::Buffer<double> inverse_eigenvalues_; ///< indexed (degree, eigenfunction)
  exec::Buffer<double> synthesis_;           ///< indexed (eigenfunction, radius)
};

} // namespace barocline::shell
