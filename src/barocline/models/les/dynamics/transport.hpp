#pragma once

#include <barocline/models/les/dynamics/flux_limiter.hpp>
#include <barocline/models/les/setup.hpp>
#include <barocline/physics/process.hpp>

namespace barocline::les {

/// Launches the fused kernels: advection, subgrid fluxes, buoyancy, Coriolis force, sponge and
/// sources. Only the constructor is not collective.
template <class Real> class Transport {
public:
  Transport(const Setup& setup, FlowState<Real>& flow);

  /// Requires `FlowState::initial_profiles`.
  void initialize_collectively();
  /// The range of a scalar's source on each level, before its factor.
  const std::vector<ValueRange>& get_source_ranges(std::size_t scalar_index) const {
    return source_ranges_[scalar_index];
  }

  /// Sets `FlowState::lower_bounds`.
  void update_lower_bounds(const StepContext& step);
  /// Computes the next registers of all transported fields.
  void advance_stage(const StageContext<Real>& stage);
  void swap_registers();

private:
  /// Stores the current profile of a source that depends on height and time.
  void resample_source(const Scalar& scalar, const InputTime& time);
  ScalarTerms<Real> make_scalar_terms(std::size_t scalar_index, const InputTime& time) const;
  /// Advances the rows from `begin` to `end` of all fields whose fluxes are not limited.
  void advance_rows(StageTerms<Real> terms, const InputTime& time, int begin, int end);
  template <EquationGroup equations>
  void launch_stage(const StageTerms<Real>& terms, AdvectionScheme scheme);
  void launch_limited_stage(const StageTerms<Real>& terms, const LowerBound<Real>& bound);
  /// The terms for the levels whose stencils contain no wall, and for the other levels.
  std::array<StageTerms<Real>, 2> split_levels(StageTerms<Real> terms,
                                               AdvectionScheme scheme) const;

  const Setup& setup_;
  FlowState<Real>& flow_;
  std::vector<ForcingLevel<Real>> host_forcing_levels_;
  exec::Buffer<ForcingLevel<Real>> forcing_levels_;
  std::vector<exec::Buffer<Real>> sponge_profiles_;    ///< by scalar
  std::vector<std::vector<ValueRange>> source_ranges_; ///< by scalar
  std::vector<double> source_profile_;
  exec::Buffer<double> device_source_profile_;
};

} // namespace barocline::les
