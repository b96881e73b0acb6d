#pragma once

#include <barocline/exec/schedules/matrix_products/contract.hpp>
#include <barocline/models/shell/decomposition/distributed_profiles.hpp>
#include <barocline/models/shell/radial/eigenfunctions.hpp>

namespace barocline::shell {

/// The radial synthesis and Galerkin projection for the local degrees. Coefficients of the
/// eigenfunctions are indexed (unknown, mode, real or imaginary, function).
class RadialOperators {
public:
  /// Throws InputError.
  RadialOperators(const Config& config, exec::Device& device, DegreeRange degrees);

  static double estimate_device_bytes(const Config& config, DegreeRange degrees);

  const RadialSolver& get_solver() const { return solver_; }
  const Eigenfunctions& get_eigenfunctions(const Unknown& unknown, int degree) const {
    return functions_[unknown.index * degrees_.size() + degree - degrees_.begin];
  }
  /// The device array of diffusive decay rates, indexed (unknown, degree, function).
  const double* get_decay_rates() const { return decay_.data(); }

  /// Evaluates the radial profiles of the state `coefficients`, a device array.
  void synthesise_radial(const double* coefficients, DistributedProfiles& synthesis_profiles);
  /// Projects the explicit terms onto the eigenfunctions, and writes the tendencies to `forcing`.
  void project_galerkin(const DistributedProfiles& projection_profiles, double* forcing);

  /// Calls `function(degree)` for each local degree, in parallel. Rethrows the first exception.
  void for_each_degree(const std::function<void(int)>& function) const;

private:
  void plan_products();

  const Config& config_;
  exec::Device& device_;
  DegreeRange degrees_;
  RadialSolver solver_;
  std::vector<Eigenfunctions> functions_;
  exec::Buffer<double> decay_, synthesis_matrices_, projection_matrices_;
  exec::Buffer<exec::Product> syntheses_, projections_;
};

} // namespace barocline::shell
