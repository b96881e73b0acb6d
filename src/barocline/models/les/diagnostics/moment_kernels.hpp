#pragma once
// Reductions for the second and third moments and the vertical fluxes.

#include <barocline/models/les/dynamics/fluxes.hpp>

namespace barocline::les {

template <class Real> struct SumVelocityMoments : LevelReduction<Real, 8, 4> {
  /// Indices of the totals; a total for each component occupies consecutive indices.
  enum Sum : std::uint8_t { variance = 0, w_cubed = 3, resolved = 4, subgrid = 6 };
  enum Maximum : std::uint8_t { max_speed = 0, max_divergence = 3 };

  Velocity<Real> velocity;
  const Real* viscosity;
  const Real* means; ///< u and v interleaved, by level
  Real upwinding;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    using Value = typename Site::Value;
    const FluxOperators<Real, AdvectionScheme::near_walls> fluxes{this->mesh, upwinding};
    typename SumVelocityMoments::template Totals<Site> totals;
    BAROCLINE_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Value value = site(velocity[c]);
      const Value deviation = c == vertical ? value : value - means[2 * site.level + c];
      totals.sums[variance + c] = this->apply_mask(site, c, deviation * deviation);
      totals.maxima[max_speed + c] = abs(value);
      if (c == vertical) {
        totals.sums[w_cubed] = value * value * value;
        continue;
      }
      totals.sums[resolved + c] = fluxes.add_advective_flux(
          site, velocity[c], c, vertical,
          fluxes.compute_twice_advecting_velocity(site, velocity, c, vertical), Value(0));
      totals.sums[subgrid + c] =
          fluxes.compute_subgrid_stress(site, velocity, viscosity, c, vertical);
    }
    totals.maxima[max_divergence] = abs(compute_divergence(site, velocity, this->mesh));
    return totals;
  }
};

template <class Real> struct SumScalarMoments : LevelReduction<Real, 3, 0> {
  enum Sum : std::uint8_t { variance, resolved, subgrid };

  const Real *field, *diffusivity;
  Real diffusivity_factor;
  const Real* w;
  const Real* means; ///< by level
  Real upwinding;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    using Value = typename Site::Value;
    const FluxOperators<Real, AdvectionScheme::near_walls> fluxes{this->mesh, upwinding};
    const Value deviation = site(field) - means[site.level];
    return typename SumScalarMoments::template Totals<Site>{
        {this->apply_mask(site, centred, deviation * deviation),
         fluxes.add_advective_flux(site, field, centred, vertical, site(w) * Real(2), Value(0)),
         fluxes.compute_diffusive_flux(site, field, diffusivity, diffusivity_factor, vertical)},
        {}};
  }
};

} // namespace barocline::les
