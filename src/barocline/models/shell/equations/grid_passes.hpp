#pragma once

#include <barocline/models/shell/equations/spectral_state.hpp>
#include <barocline/models/shell/kernels/explicit_terms.hpp>

namespace barocline::shell {

/// The largest field counts of any pass, for `level_count` local radii.
numerics::SphericalTransform::Size get_transform_size(const Config& config, int level_count);

/// Evaluates the explicit terms. The first pass through the grid has the flow, the thermal
/// variable, the magnetic field and as many other scalars as fit. Each further one has the velocity
/// and more scalars. Terms that are linear in a scalar are added to the radial profiles instead.
class GridPasses {
public:
  /// `state` must outlive the passes.
  explicit GridPasses(SpectralState& state);

  /// Computes the projection profiles from the synthesis profiles, both by degree. Collective.
  void evaluate_explicit_terms();

private:
  struct Pass {
    numerics::Spectra inputs, outputs;
    ExplicitTerms kernel;
    numerics::SphericalTransform::BatchCallbacks callbacks;
  };
  struct LinearTerm {
    int synthesis_slot, projection_slot;
    exec::Buffer<double> factors; ///< for each radius
  };

  Pass make_dynamics_pass() const;
  Pass make_scalar_pass() const;
  void add_linear_term(int synthesis_slot, int projection_slot,
                       const std::function<double(const ReferenceLevel&)>& compute_factor);

  SpectralState& state_;
  std::vector<Pass> passes_;
  std::vector<LinearTerm> linear_terms_;
};

} // namespace barocline::shell
