#pragma once
// Vectors, coefficients and derived quantities at one grid point.

#include <barocline/core/layout.hpp>

namespace barocline::shell {

template <class Value> struct Vector {
  Value r, theta, phi;

  BAROCLINE_INLINE Vector operator+(const Vector& v) const {
    return {r + v.r, theta + v.theta, phi + v.phi};
  }
  BAROCLINE_INLINE Vector operator*(const Value& factor) const {
    return {r * factor, theta * factor, phi * factor};
  }
  BAROCLINE_INLINE Value dot(const Vector& v) const {
    using exec::fma;
    return fma(r, v.r, fma(theta, v.theta, phi * v.phi));
  }
  BAROCLINE_INLINE Vector cross(const Vector& v) const {
    using exec::fma;
    return {fma(theta, v.phi, -phi * v.theta), fma(phi, v.r, -r * v.phi),
            fma(r, v.theta, -theta * v.r)};
  }
};

/// Indices of the synthesised fields. The first component of a curl is the unit-sphere Laplacian of
/// t, which equals -r times the radial component. The horizontal thermal gradient is on the unit
/// sphere. The optional strain-rate fields come last.
namespace input {
inline constexpr int gradient = 0, velocity = 3, vorticity = 6, field = 9, current = 12;
/// Offsets from `Equations::get_strain_offset`, all on the unit sphere: the divergence of the
/// horizontal velocity, the gradient of the radial velocity, and the phi derivative of the
/// horizontal velocity.
inline constexpr int divergence = 0, radial_gradient = 1, by_longitude = 3, strain_count = 5;
} // namespace input

/// The equation coefficients that are constant along a latitude ring.
template <class Value> struct RingCoefficients {
  Value inverse_radius, density, heat_capacity, log_density_gradient, stratification,
      dynamic_viscosity, resistivity;
  /// For the stability rate: the squared maximum wavenumbers and their squared decay rates.
  Value radial_wavenumber_squared, horizontal_wavenumber_squared, radial_decay, horizontal_decay;
  Value alfven_factor; ///< squared Alfven speed divided by B^2
  Value cosine, sine, cotangent;
};

/// The five independent components of the deviatoric strain rate.
template <class Value> struct Strain {
  Value radial_extension;                       ///< 2 e_rr - e_thetatheta - e_phiphi
  Value shear_theta, shear_phi;                 ///< 2 e_rtheta and 2 e_rphi
  Value horizontal_extension, horizontal_shear; ///< e_thetatheta - e_phiphi and 2 e_thetaphi
};

struct Equations {
  RingCoefficients<const double*>
      tables; ///< device tables per level; the last three are per ring row
  double coriolis, lorentz, dissipation, ohmic_dissipation;
  bool is_magnetic, has_lorentz_force, has_viscous_heating, has_ohmic_heating;

  BAROCLINE_INLINE int get_strain_offset() const {
    return is_magnetic ? input::current + 3 : input::field;
  }

  template <class Ring> BAROCLINE_INLINE auto get_physics(const Ring& ring) const {
    const auto load_level = [&](const double* table)
                                BAROCLINE_LAMBDA { return ring.load_level_value(table); };
    return RingCoefficients<decltype(load_level(nullptr))>{
        load_level(tables.inverse_radius),
        load_level(tables.density),
        load_level(tables.heat_capacity),
        load_level(tables.log_density_gradient),
        load_level(tables.stratification),
        load_level(tables.dynamic_viscosity),
        load_level(tables.resistivity),
        load_level(tables.radial_wavenumber_squared),
        load_level(tables.horizontal_wavenumber_squared),
        load_level(tables.radial_decay),
        load_level(tables.horizontal_decay),
        load_level(tables.alfven_factor),
        ring.load_row_value(tables.cosine),
        ring.load_row_value(tables.sine),
        ring.load_row_value(tables.cotangent)};
  }
};

template <class Value, class Point> struct PointAccessor {
  const RingCoefficients<Value>& ring_coefficients;
  const Point& point;

  BAROCLINE_INLINE Vector<Value> get_vector(int first) const {
    return {point.get(first), point.get(first + 1), point.get(first + 2)};
  }
  BAROCLINE_INLINE Vector<Value> get_curl(int first) const {
    return {-ring_coefficients.inverse_radius * point.get(first), point.get(first + 1),
            point.get(first + 2)};
  }

  BAROCLINE_INLINE Strain<Value> compute_strain(int first, const Vector<Value>& u,
                                                const Vector<Value>& vorticity) const {
    const auto get_field = [&](int field) BAROCLINE_LAMBDA { return point.get(first + field); };
    const Value two_over_r = ring_coefficients.inverse_radius + ring_coefficients.inverse_radius,
                cosecant =
                    ring_coefficients.cotangent * ring_coefficients.cosine + ring_coefficients.sine;
    const Value divergence = ring_coefficients.inverse_radius * get_field(input::divergence);
    return {Value(-2) * ring_coefficients.log_density_gradient * u.r -
                Value(3) * (divergence + two_over_r * u.r),
            two_over_r * (get_field(input::radial_gradient) - u.theta) + vorticity.phi,
            two_over_r * (get_field(input::radial_gradient + 1) - u.phi) - vorticity.theta,
            divergence - two_over_r * (cosecant * get_field(input::by_longitude + 1) +
                                       ring_coefficients.cotangent * u.theta),
            vorticity.r + two_over_r * (cosecant * get_field(input::by_longitude) -
                                        ring_coefficients.cotangent * u.phi)};
  }

  BAROCLINE_INLINE void set_vector(int first, const Vector<Value>& v) const {
    point.set(first, v.r);
    point.set(first + 1, v.theta);
    point.set(first + 2, v.phi);
  }
};

} // namespace barocline::shell
