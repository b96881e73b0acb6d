#pragma once

#include <barocline/models/les/pressure/projection_kernels.hpp>
#include <barocline/numerics/device_reduction.hpp>
#include <barocline/numerics/poisson/poisson.hpp>
#include <barocline/physics/device_list.hpp>
#include <barocline/physics/flow_state.hpp>

namespace barocline::les {

/// Describes the latest solve in a domain with obstacles.
struct SolverStatistics {
  int iteration_count = 0;
  double divergence_before = 0; ///< the maximum in the cells adjacent to obstacles, in s-1
};

/// Implements the projection of `physics::DynamicalCore`. Only the constructor is not collective.
template <class Real> class PressureSolver {
public:
  explicit PressureSolver(FlowState<Real>& flow);

  void project_velocity(const Velocity<Real>& velocity, double duration);
  void apply_pressure_gradient(const Velocity<Real>& velocity, const Real* pressure,
                               double duration, std::array<double, 2> wind);

  /// Called with each complete state. Makes the halo of the next initial guess equal to the one
  /// after a restart.
  void update_pressure_halo();

  SolverStatistics get_statistics() const { return statistics_; }

private:
  using Operation = typename TransferCgVectors<Real>::Operation;

  /// Computes the right-hand side while the halo of the velocity is in flight.
  void exchange_and_compute_rhs(const Velocity<Real>& velocity, double duration);
  void compute_rhs(const Velocity<Real>& velocity, double duration, int begin_row, int end_row);
  void solve_poisson(int level_count);

  void solve_with_obstacles(const Velocity<Real>& velocity, double duration);
  void iterate_wall_sources();
  void transfer_vectors(Operation operation);
  void update_scalars(CgPhase phase);

  FlowState<Real>& flow_;
  Real* pressure_;
  numerics::Poisson<Real> poisson_;
  SolverStatistics statistics_;

  DeviceList<WallAdjacentCell> wall_cells_;
  exec::Layout vector_layout_;
  exec::Buffer<Real> vector_memory_;
  CgVectors<Real> vectors_{};
  std::unique_ptr<numerics::DeviceReduction<ComputeCgProducts<Real>>> reduction_;
  exec::Buffer<CgScalars> scalars_;
  std::array<int, runge_kutta_stages.size()> recent_iteration_counts_{};
};

} // namespace barocline::les
