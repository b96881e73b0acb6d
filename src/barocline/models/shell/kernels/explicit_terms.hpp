#pragma once

#include <barocline/exec/schedules/over_rings/contract.hpp>
#include <barocline/models/shell/kernels/grid_point.hpp>

namespace barocline::shell {

namespace output {
inline constexpr int force = 0, heat = 3, emf = 4;
} // namespace output

/// Evaluates all terms except diffusion and buoyancy. Gradient forces are omitted, because the
/// pressure absorbs them. Returns the squared stability rate at the point, from advection and
/// Alfven waves.
struct ExplicitTerms : exec::OnRings, Equations {
  /// Scalars other than the thermal one: the gradient of each is an input, and its advection an
  /// output.
  int scalar_count = 0, first_scalar_input = 0, first_scalar_output = 0;
  bool has_only_scalars = false; ///< whether only the velocity precedes their inputs

  template <class Value, class Point>
  BAROCLINE_INLINE Value operator()(const RingCoefficients<Value>& ring_coefficients,
                                    const Point& point) const {
    const PointAccessor<Value, Point> local{ring_coefficients, point};
    const Vector u = local.get_vector(has_only_scalars ? 0 : input::velocity);
    const Value rate = has_only_scalars ? Value(0) : evaluate_dynamics(local, u);
    BAROCLINE_NO_UNROLL
    for (int n = 0; n < scalar_count; ++n) {
      const Vector gradient = local.get_vector(first_scalar_input + 3 * n);
      point.set(first_scalar_output + n,
                -(u.r * gradient.r + ring_coefficients.inverse_radius *
                                         (u.theta * gradient.theta + u.phi * gradient.phi)));
    }
    return rate;
  }

private:
  template <class Value, class Point>
  BAROCLINE_INLINE Value evaluate_dynamics(const PointAccessor<Value, Point>& local,
                                           const Vector<Value>& u) const {
    const RingCoefficients<Value>& ring_coefficients = local.ring_coefficients;
    const Point& point = local.point;
    const Vector vorticity = local.get_curl(input::vorticity);
    const Vector gradient = local.get_vector(input::gradient);
    // Advective form: in flux form, radial aliasing of the mean stratification generates noise.
    const Value advection =
        u.r * (gradient.r + ring_coefficients.stratification) +
        ring_coefficients.inverse_radius * (u.theta * gradient.theta + u.phi * gradient.phi);

    Vector force =
        (u * ring_coefficients.density)
            .cross({vorticity.r + Value(coriolis) * ring_coefficients.cosine,
                    vorticity.theta - Value(coriolis) * ring_coefficients.sine, vorticity.phi});
    Value heat =
        has_viscous_heating
            ? Value(dissipation) * ring_coefficients.dynamic_viscosity *
                  compute_strain_invariant(local.compute_strain(get_strain_offset(), u, vorticity))
            : 0;
    Value rate = ring_coefficients.radial_wavenumber_squared * u.r * u.r +
                 ring_coefficients.horizontal_wavenumber_squared * compute_horizontal_square(u);
    if (is_magnetic) {
      const Vector b = local.get_vector(input::field), current = local.get_curl(input::current);
      if (has_ohmic_heating)
        heat =
            heat + Value(ohmic_dissipation) * ring_coefficients.resistivity * current.dot(current);
      if (has_lorentz_force) {
        force = force + current.cross(b) * lorentz;
        rate = rate +
               compute_damped_rate(ring_coefficients.alfven_factor *
                                       ring_coefficients.radial_wavenumber_squared * b.r * b.r,
                                   ring_coefficients.radial_decay) +
               compute_damped_rate(ring_coefficients.alfven_factor *
                                       ring_coefficients.horizontal_wavenumber_squared *
                                       compute_horizontal_square(b),
                                   ring_coefficients.horizontal_decay);
      }
      local.set_vector(output::emf, u.cross(b));
    }
    local.set_vector(output::force, force);
    point.set(output::heat, heat - ring_coefficients.heat_capacity * advection);
    return rate;
  }

  template <class Value>
  BAROCLINE_INLINE static Value compute_horizontal_square(const Vector<Value>& v) {
    return v.theta * v.theta + v.phi * v.phi;
  }

  /// 2 e:e for the deviatoric part of the strain rate `e`.
  template <class Value>
  BAROCLINE_INLINE static Value compute_strain_invariant(const Strain<Value>& e) {
    return e.radial_extension * e.radial_extension * Value(1.0 / 3) +
           e.shear_theta * e.shear_theta + e.shear_phi * e.shear_phi +
           e.horizontal_extension * e.horizontal_extension +
           e.horizontal_shear * e.horizontal_shear;
  }

  /// The effective rate of an Alfven wave, from its `frequency` and its `decay` rate. The
  /// arguments and the result are squared rates.
  template <class Value>
  BAROCLINE_INLINE static Value compute_damped_rate(const Value& frequency, const Value& decay) {
    using exec::reciprocal;
    return frequency * frequency * reciprocal(frequency + decay);
  }
};

} // namespace barocline::shell
