#pragma once

#include <barocline/models/les/namespace.hpp>
#include <barocline/physics/constants.hpp>

namespace barocline::les {

/// The maxima that limit the time step. `transport_rate` is infinite if the wind is not finite.
template <class Real> struct FindLevelExtremes : LevelReduction<Real, 0, 5> {
  enum Maximum : std::uint8_t { transport_rate, speed, theta, negated_theta, tke_source };

  Velocity<Real> velocity;
  const Real *viscosity, *diffusivity;
  Real viscosity_factor, diffusivity_factor;
  const Real *theta_field, *tke_source_field; ///< may be null
  int solid_level_count;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    using Value = typename Site::Value;
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    Value max_rate = 0;
    Value rate_sum = 0;
    Value horizontal_speed = 0;
    Real inverse_width_squared = 0;
    BAROCLINE_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Value component_speed = abs(site(velocity[c]));
      const Value rate = component_speed * this->mesh.get_inverse_distance(c, site.level);
      max_rate = max(max_rate, rate);
      rate_sum = rate_sum + rate;
      if (c != vertical) horizontal_speed = horizontal_speed + component_speed;
      inverse_width_squared +=
          this->mesh.get_inverse_width(c, site.level) * this->mesh.get_inverse_width(c, site.level);
    }
    const Value max_diffusivity =
        max(site(viscosity) * viscosity_factor, site(diffusivity) * diffusivity_factor);
    // The scheme is stable while the sum of the three Courant numbers is below 1.43.
    max_rate = max(max(max_rate, rate_sum * Real(0.63)),
                   max_diffusivity * (inverse_width_squared / Real(max_diffusion_number)));
    const Value theta_value = theta_field != nullptr ? site(theta_field) : Value(0);
    typename FindLevelExtremes::template Totals<Site> totals{
        {},
        {select(rate_sum < Value(infinity), max_rate, Value(infinity)), horizontal_speed,
         theta_value, -theta_value,
         tke_source_field != nullptr ? site(tke_source_field) : Value(0)}};
    if (site.level < solid_level_count) {
      const auto is_fluid = has_bit(site(this->mesh.flags), flag::get_open_bit(centred));
      BAROCLINE_UNROLL
      for (int n = theta; n <= tke_source; ++n)
        totals.maxima[n] = select(is_fluid, totals.maxima[n], Value(-infinity));
    }
    return totals;
  }
};

} // namespace barocline::les
