#pragma once
// Advective and subgrid fluxes through the low face of a variable's control volume. They are 0 at
// walls, whose fluxes the surface layer adds.

#include <barocline/models/les/namespace.hpp>

namespace barocline::les {

enum class AdvectionScheme : std::uint8_t {
  second,    ///< centred, for stencils that contain no wall
  fifth,     ///< Wicker and Skamarock (2002), for stencils that contain no wall
  near_walls ///< either scheme; the flags reduce the upwind order to 3 or 1
};

template <class Real, AdvectionScheme scheme> struct FluxOperators {
  Mesh<Real> mesh;
  Real upwinding; ///< 1, or 0 for the centred scheme

  /// Returns `subgrid` plus the flux of `field` advected at the velocity `twice_speed` / 2.
  template <class Site, class Field, class Value>
  BAROCLINE_INLINE Value add_advective_flux(const Site& site, Field field, int component, int axis,
                                            Value twice_speed, Value subgrid) const {
    const auto sum_pair = [&](int n) BAROCLINE_LAMBDA {
      return site(field, get_unit_offset(axis) * (n - 1)) + site(field, get_unit_offset(axis) * -n);
    };
    const auto subtract_pair = [&](int n) BAROCLINE_LAMBDA {
      return site(field, get_unit_offset(axis) * (n - 1)) - site(field, get_unit_offset(axis) * -n);
    };
    if constexpr (scheme == AdvectionScheme::second) {
      return fma(twice_speed * Real(0.25), sum_pair(1), subgrid);
    } else {
      // Both terms are scaled by 60.
      Value centred_term = fma(Value(37), sum_pair(1), fma(Value(-8), sum_pair(2), sum_pair(3)));
      Value dissipative_term =
          fma(Value(10), subtract_pair(1), fma(Value(-5), subtract_pair(2), subtract_pair(3)));
      if constexpr (scheme == AdvectionScheme::near_walls) {
        const auto is_third_order =
            has_bit(site(mesh.flags), flag::get_stencil_bit(component, axis));
        const auto is_fifth_order =
            has_bit(site(mesh.flags), flag::get_stencil_bit(component, axis) + 1);
        centred_term =
            select(is_fifth_order, centred_term,
                   select(is_third_order, fma(Value(35), sum_pair(1), sum_pair(2) * Real(-5)),
                          sum_pair(1) * Real(30)));
        dissipative_term =
            select(is_fifth_order, dissipative_term,
                   select(is_third_order,
                          fma(Value(15), subtract_pair(1), subtract_pair(2) * Real(-5)),
                          subtract_pair(1) * Real(30))) *
            upwinding;
      }
      const Value speed = twice_speed * Real(1.0 / 120);
      return fma(speed, centred_term, fma(-abs(speed), dissipative_term, subgrid));
    }
  }

  template <class Site, class Value>
  BAROCLINE_INLINE Value apply_mask(const Site& site, int bit, Value value) const {
    if constexpr (scheme == AdvectionScheme::near_walls)
      return select(has_bit(site(mesh.flags), bit), value, Value(0));
    else return value;
  }

  /// Twice the advecting velocity, weighted so that the control volume is divergence-free.
  template <class Site, class Wind>
  BAROCLINE_INLINE auto compute_twice_advecting_velocity(const Site& site, const Wind& velocity,
                                                         int component, int axis) const {
    using Value = typename Site::Value;
    const Value upper = site(velocity[axis]);
    const Value lower = site(velocity[axis], -get_unit_offset(component));
    if (component != vertical || axis == vertical) return upper + lower;
    const LevelMetrics<Real>& level = mesh.levels[site.level];
    return fma(Value(level.weight_above), upper, lower * level.weight_below);
  }

  /// The subgrid flux of `component` along `axis`, in m2 s-2.
  template <class Site, class Wind, class Field>
  BAROCLINE_INLINE auto compute_subgrid_stress(const Site& site, const Wind& velocity,
                                               Field viscosity, int component, int axis) const {
    using Value = typename Site::Value;
    const auto subtract_pair = [&](int differenced, int direction) BAROCLINE_LAMBDA {
      return site(velocity[differenced]) - site(velocity[differenced], -get_unit_offset(direction));
    };
    if (component == axis) {
      const int level = site.level - (axis == vertical ? 1 : 0);
      return site(viscosity, -get_unit_offset(axis)) *
             (subtract_pair(axis, axis) * (-2 * mesh.get_inverse_width(axis, level)));
    }
    // A fixed order of the axes lets the compiler exploit the symmetry of the stress tensor.
    const int a = component < axis ? component : axis;
    const int b = component < axis ? axis : component;
    const Value viscosity_sum = (site(viscosity) + site(viscosity, -get_unit_offset(a))) +
                                (site(viscosity, -get_unit_offset(b)) +
                                 site(viscosity, -get_unit_offset(a) - get_unit_offset(b)));
    const Value shear =
        fma(subtract_pair(a, b), Value(Real(-0.25) * mesh.get_inverse_distance(b, site.level)),
            subtract_pair(b, a) * (Real(-0.25) * mesh.get_inverse_distance(a, site.level)));
    return apply_mask(site, flag::get_open_edge_bit(a, b), viscosity_sum * shear);
  }

  /// The subgrid flux of `field` along `axis`, for the diffusivity `factor` * `diffusivity`.
  template <class Site, class Field>
  BAROCLINE_INLINE auto compute_diffusive_flux(const Site& site, Field field, Field diffusivity,
                                               Real factor, int axis) const {
    const auto gradient = (site(field) - site(field, -get_unit_offset(axis))) *
                          (Real(-0.5) * factor * mesh.get_inverse_distance(axis, site.level));
    return apply_mask(site, flag::get_open_bit(axis),
                      (site(diffusivity) + site(diffusivity, -get_unit_offset(axis))) * gradient);
  }
};

} // namespace barocline::les
