#pragma once

#include <barocline/models/les/namespace.hpp>
#include <barocline/physics/flow_state.hpp>

namespace barocline::les {

/// Computes the groups of `declare_flow_diagnostics`. Means are over the points in the fluid. Only
/// the constructor is not collective.
template <class Real> class StatisticsCalculator {
public:
  explicit StatisticsCalculator(FlowState<Real>& flow);

  /// Overwrites the idle registers.
  void compute_diagnostics(diagnostics::DiagnosticSink& sink);

  /// The resolved kinetic energy about the mean wind profile, in m2 s-2.
  double compute_perturbation_energy();

private:
  using Profile = std::vector<double>;

  void compute_output_fields(diagnostics::DiagnosticSink& sink);
  void compute_velocity_moments(diagnostics::Statistics& values);
  void compute_momentum_fluxes(diagnostics::Statistics& values);
  void compute_scalar_means(const Scalar& scalar, diagnostics::DiagnosticSink& sink);
  void compute_scalar_moments(std::size_t scalar_index, diagnostics::Statistics& values);
  void compute_convective_scales(diagnostics::Statistics& values) const;

  /// Adds `surface_sums`, by level, to `<name>_subgrid`, and sets `name` to the total flux.
  void complete_flux(const std::string& name, const Profile& surface_sums, int component,
                     diagnostics::Statistics& values) const;
  /// The mean over the fluid volume of a profile of means at the points of `component`.
  double compute_volume_mean(const Profile& profile, int component) const;
  const Real* upload_means(const Profile& means);

  FlowState<Real>& flow_;
  const FlowSetup& setup_;
  double fluid_volume_ = 0; ///< divided by the horizontal area of a cell, in m
  exec::Buffer<Real> device_means_;
};

} // namespace barocline::les
