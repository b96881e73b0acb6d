#pragma once

#include <barocline/models/ocean/barotropic/basins.hpp>
#include <barocline/models/ocean/barotropic/distributed_cholesky.hpp>

namespace barocline::ocean {

/// Computes the barotropic correction that closes the volume budget of each column. The correction
/// of minimum kinetic energy is independent of depth and is the gradient of a potential, for which
/// all ranks solve with one sparse Cholesky factorisation. Results do not depend on the
/// decomposition. All functions are collective, and their arguments are indexed by local column.
class BarotropicCorrection {
public:
  using Values = std::vector<double>;

  /// The arguments must outlive this object.
  BarotropicCorrection(const Geometry& geometry, parallel::Communicator& communicator,
                       int thread_count)
      : thread_count_(thread_count), graph_(geometry, communicator, thread_count), basins_(graph_) {
  }
  BarotropicCorrection(const BarotropicCorrection&) = delete;
  BarotropicCorrection& operator=(const BarotropicCorrection&) = delete;

  /// Returns the potential difference across the east and north face of each column, including
  /// ghost columns, that cancels the net `outflow` in m3/s. The transport correction is that
  /// difference times the face area divided by the grid spacing.
  Lateral<Values> compute_potential_differences(Values outflow);

  /// Returns, for each owned and ghost column, the sum of `values` over its basin; 0 in open
  /// basins.
  Values sum_over_basins(const Values& values) const;
  /// Returns the sum of `values` over all columns of the mesh.
  double sum_over_mesh(const Values& values) const { return basins_.sum_over_mesh(values); }

private:
  void factorise_matrix();
  /// Returns the potential of each owned and ghost column, and overwrites `outflow` with the
  /// residual.
  Values solve_for_potential(Values& outflow);

  int thread_count_;
  ColumnGraph graph_;
  Basins basins_;
  // Set by the first call with an outflow.
  std::vector<int> unknown_columns_;
  Values basin_fractions_; ///< each column's fraction of the wet cells of its closed basin
  std::unique_ptr<DistributedCholesky> factorisation_;
};

} // namespace barocline::ocean
