#pragma once
// A Runge-Kutta stage of a scalar that must not fall below a lower bound, normally zero. The fluxes
// out of a cell are scaled so that they remove no more than the cell contains (Smolarkiewicz 1989;
// Skamarock 2006). Each face keeps a single flux, so the scalar is conserved, and the limiter is
// inactive wherever the unlimited fluxes leave the cell above the bound.

#include <barocline/models/les/dynamics/stage_kernel.hpp>

namespace barocline::les {

/// The intermediate fields between the two kernels of a flux-limited stage.
template <class Real> struct LimiterFields {
  std::array<Real*, 3> fluxes; ///< unlimited, through the low faces
  Real* outflow_factor;        ///< from 0 to 1
};

/// Stores the fluxes and the outflow factors, and applies all other terms of the stage.
template <class Real, AdvectionScheme scheme>
struct ComputeOutflowFactors : AdvanceStage<Real, scheme, EquationGroup::scalar> {
  using Base = AdvanceStage<Real, scheme, EquationGroup::scalar>;
  static constexpr bool needs_face_fluxes = true;

  LowerBound<Real> bound;
  LimiterFields<Real> limiter;

  /// The flux of the scalar's excess over the bound.
  template <Axis axis, class Site> BAROCLINE_INLINE auto compute_flux(const Site& site) const {
    using Value = typename Site::Value;
    return std::array{fma(site(this->get_input(static_cast<int>(axis))), Value(-bound.value),
                          Base::template compute_flux<axis>(site)[0])};
  }

  template <class Site, class Extras, class Faces>
  BAROCLINE_INLINE void update_state(const Site& site, const Extras& extras, const Faces& x,
                                     const Faces& y, const Faces& z) const {
    using Value = typename Site::Value;
    const ScalarTerms<Real>& scalar = this->scalar;
    const Value current = site(this->get_input(Base::scalar_slot));
    const Value& previous = extras[0];
    const Value max_loss_rate = bound.compute_max_loss_rate(current, previous);
    const Value sponge = (scalar.sponge_profile[site.level] - current) *
                         (this->forcing[site.level].sponge_rate * scalar.sponge_weight);
    const Value tendency = fma(extras[1], Value(scalar.source_factor), max(sponge, -max_loss_rate));
    const Value increment = fma(current - previous, Value(this->weights.history_weight),
                                tendency * this->weights.stage_dt);
    site.store(scalar.next, add_unbiased(current,
                                         this->get_operators().apply_mask(
                                             site, flag::get_open_bit(centred), increment),
                                         this->weights.dither));

    const std::array faces{x, y, z};
    Value outflow = 0;
    BAROCLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Value low = faces[axis].low[0];
      site.store(limiter.fluxes[axis], low);
      outflow = fma(max(faces[axis].high[0], Value(0)) - min(low, Value(0)),
                    Value(this->mesh.get_inverse_width(axis, site.level)), outflow);
    }
    const Value max_outflow = max(max_loss_rate + tendency, Value(0));
    site.store(limiter.outflow_factor,
               min(max_outflow * reciprocal(max(outflow, Value(bound.min_magnitude))), Value(1)));
  }
};

/// Adds the convergence of the fluxes, each scaled by the factor of the cell that it leaves.
template <class Real> struct AddLimitedFluxes : MeshKernel<Real> {
  StageWeights<Real> weights;
  LimiterFields<Real> limiter;
  Real* next;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    using Value = typename Site::Value;
    const auto limit_flux = [&](int axis, Index3 cell) BAROCLINE_LAMBDA {
      const Value flux = site(limiter.fluxes[axis], cell);
      return flux * select(flux > Value(0),
                           site(limiter.outflow_factor, cell - get_unit_offset(axis)),
                           site(limiter.outflow_factor, cell));
    };
    Value convergence = 0;
    BAROCLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      convergence = fma(limit_flux(axis, {}) - limit_flux(axis, get_unit_offset(axis)),
                        Value(this->mesh.get_inverse_width(axis, site.level)), convergence);
    site.store(next, weights.add_tendency(site.reload(next), convergence));
  }
};

} // namespace barocline::les
