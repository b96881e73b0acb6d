#pragma once
// The compressible Euler equations about a hydrostatic background, as functions of values.

#include <barocline/exec/rounding.hpp>
#include <barocline/exec/schedules/over_lines/contract.hpp>

#include <array>

namespace barocline::weather {

using exec::abs, exec::any, exec::logical_and, exec::fma, exec::max, exec::min, exec::reciprocal,
    exec::select, exec::sqrt;
using exec::Axis, exec::Index3, exec::ScalarType, exec::Stencil;

inline constexpr double gravity = 9.8;            // m/s²
inline constexpr double cp = 1004, cv = 717;      // J/(kg K)
inline constexpr double gas_constant = cp - cv;   // J/(kg K)
inline constexpr double reference_pressure = 1e5; // Pa
inline constexpr double heat_capacity_ratio = cp / cv;

/// The unknowns: cell means of ρ − ρ̄, ρθ − ρ̄θ̄, ρu, ρw and, in 3-D, ρv.
enum Unknown : std::uint8_t { dens, rho_theta, x_momentum, z_momentum, y_momentum };
inline constexpr int max_unknown_count = 5;

BAROCLINE_INLINE constexpr int get_momentum_index(Axis axis) {
  return axis == Axis::x ? x_momentum : (axis == Axis::y ? y_momentum : z_momentum);
}

/// The background at one height.
template <class V> struct Level {
  V dens, rho_theta, theta, pressure, u, v;
};

/// Interpolation omits its division by 12, so face values and fluxes carry this factor until the
/// update weights remove it.
inline constexpr double face_scale = 12;

/// The background at a face, times `face_scale`.
template <class V> struct alignas(2 * sizeof(V)) FaceBackground {
  V dens, rho_theta, inverse_rho_theta, pressure;
};

constexpr double compute_binomial(double exponent, int order) {
  return order == 0 ? 1 : compute_binomial(exponent, order - 1) * (exponent - order + 1) / order;
}

/// The terms from `order` to `degree` of the series of (1 + ε)^γ, divided by ε^order. Evaluating
/// them in pairs halves the dependency chain.
template <int order, int degree, class V> BAROCLINE_INLINE V evaluate_power_series(V epsilon) {
  constexpr auto first = static_cast<ScalarType<V>>(compute_binomial(heat_capacity_ratio, order));
  constexpr auto second =
      static_cast<ScalarType<V>>(compute_binomial(heat_capacity_ratio, order + 1));
  if constexpr (order == degree) return first;
  else if constexpr (order + 1 == degree) return fma(V(second), epsilon, V(first));
  else
    return fma(evaluate_power_series<order + 2, degree>(epsilon), epsilon * epsilon,
               fma(V(second), epsilon, V(first)));
}

/// (p − p̄)/p̄ = (1 + ε)^γ − 1, where ε = (ρθ)′/(ρ̄θ̄). The series is accurate to 4e-13 in double
/// precision and to rounding in single, and unlike pow() it has no cancellation for small ε.
template <class V> BAROCLINE_INLINE V compute_pressure_perturbation(V epsilon) {
  using Real = ScalarType<V>;
  constexpr int degree = sizeof(Real) == sizeof(double) ? 8 : 5;
  const V radius = Real(0.08);
  const V one = Real(1);
  V perturbation = epsilon * evaluate_power_series<1, degree>(epsilon);
  if (any(abs(epsilon) > radius)) [[unlikely]] {
    // Take square roots until ε is within the series' radius, then square the result as many times.
    constexpr int max_root_count = 16;
    V roots = Real(0);
    BAROCLINE_NO_UNROLL
    for (int n = 0; n < max_root_count; ++n) {
      const auto is_outside_radius = abs(epsilon) > radius;
      if (!any(is_outside_radius)) break;
      epsilon = select(is_outside_radius, sqrt(one + epsilon) - one, epsilon);
      roots = select(is_outside_radius, roots + one, roots);
    }
    perturbation = epsilon * evaluate_power_series<1, degree>(epsilon);
    // NOLINTNEXTLINE(bugprone-float-loop-counter): the counts are small integers
    for (; any(roots > V(Real(0))); roots = roots - one)
      perturbation =
          select(roots > V(Real(0)), perturbation * (perturbation + Real(2)), perturbation);
  }
  return perturbation;
}

/// Advection and pressure from fourth-order face values, plus hyperviscosity on the third
/// difference. The advective flux is zero unless `is_open`.
///
/// The centred pressure gradient cannot balance a force of wavelength 2Δz, which would drive a
/// permanent 2Δz wave in w. A `buoyancy_filter` of −g Δz / 16, times `face_scale`, removes that
/// wavelength from the buoyancy: it replaces ρ′ by ρ′ − δ⁴ρ′ / 16.
template <int normal, class V, std::size_t N>
BAROCLINE_INLINE std::array<V, N> compute_euler_flux(const Stencil<std::array<V, N>>& cells,
                                                     const FaceBackground<V>& background, V damping,
                                                     V buoyancy_filter, bool is_open = true) {
  using Real = ScalarType<V>;
  const auto& [a, b, c, d] = cells;
  std::array<V, N> face;
  std::array<V, N> flux;
  BAROCLINE_UNROLL
  for (std::size_t n = 0; n < N; ++n) {
    face[n] = fma(V(Real(7)), b[n] + c[n], -(a[n] + d[n]));
    flux[n] = fma(V(Real(-3)), c[n] - b[n], d[n] - a[n]);
  }
  const V mass_flux = is_open ? face[normal] : V(Real(0));
  const V velocity = mass_flux * reciprocal(face[dens] + background.dens);
  const V epsilon = face[rho_theta] * background.inverse_rho_theta;

  const V density_difference = flux[dens];
  flux[dens] = fma(damping, density_difference, mass_flux);
  face[rho_theta] = face[rho_theta] + background.rho_theta;
  BAROCLINE_UNROLL
  for (std::size_t n = rho_theta; n < N; ++n) flux[n] = fma(damping, flux[n], velocity * face[n]);
  flux[normal] = fma(background.pressure, compute_pressure_perturbation(epsilon), flux[normal]);
  if constexpr (normal == z_momentum)
    flux[normal] = fma(buoyancy_filter, density_difference, flux[normal]);
  return flux;
}

/// ρθ′, where θ′ = θ − θ̄.
template <class V, std::size_t N>
BAROCLINE_INLINE V compute_theta_perturbation(const std::array<V, N>& state,
                                              const Level<V>& level) {
  return fma(-level.theta, state[dens], state[rho_theta]);
}

/// Adds −ρν ∂φ/∂n for each velocity component and for θ′, which leaves the background at rest.
/// `viscosity` is ν/Δ, times `face_scale`.
template <class V, std::size_t N>
BAROCLINE_INLINE void add_viscous_flux(std::array<V, N>& flux, std::array<V, N> below,
                                       std::array<V, N> above, const Level<V>& level_below,
                                       const Level<V>& level_above, V viscosity) {
  const V dens_below = below[dens] + level_below.dens;
  const V dens_above = above[dens] + level_above.dens;
  const V scale = viscosity * ScalarType<V>(0.5) * (dens_below + dens_above) *
                  reciprocal(dens_below * dens_above);
  below[rho_theta] = compute_theta_perturbation(below, level_below);
  above[rho_theta] = compute_theta_perturbation(above, level_above);
  BAROCLINE_UNROLL
  for (std::size_t n = rho_theta; n < N; ++n)
    flux[n] = fma(scale, below[n] * dens_above - above[n] * dens_below, flux[n]);
}

/// Rayleigh damping of the wind and θ towards the background. It is implicit, so stable for any
/// `rate_times_dt`, and does not change the density.
template <class V, std::size_t N>
BAROCLINE_INLINE void apply_rayleigh_damping(std::array<V, N>& state, const Level<V>& level,
                                             V rate_times_dt, ScalarType<V> dither) {
  const V fraction = rate_times_dt * reciprocal(rate_times_dt + ScalarType<V>(1));
  const V density = state[dens] + level.dens;
  const auto damp_perturbation = [&](int unknown, V perturbation) BAROCLINE_LAMBDA {
    exec::UnbiasedSum<V> sum(state[unknown], dither);
    sum.add_product(-fraction, perturbation);
    state[unknown] = sum.get_total();
  };
  damp_perturbation(rho_theta, compute_theta_perturbation(state, level));
  damp_perturbation(x_momentum, state[x_momentum] - density * level.u);
  damp_perturbation(z_momentum, state[z_momentum]);
  if constexpr (N > y_momentum)
    damp_perturbation(y_momentum, state[y_momentum] - density * level.v);
}

template <class V, std::size_t N>
BAROCLINE_INLINE V compute_sound_speed(const std::array<V, N>& state, const Level<V>& level) {
  const V perturbation =
      compute_pressure_perturbation(state[rho_theta] * reciprocal(level.rho_theta));
  return sqrt(fma(level.pressure, perturbation, level.pressure) *
              ScalarType<V>(heat_capacity_ratio) * reciprocal(state[dens] + level.dens));
}

/// Broadcasts the background to every SIMD lane.
template <class V, class Real> BAROCLINE_INLINE Level<V> broadcast_level(const Level<Real>& level) {
  return {level.dens, level.rho_theta, level.theta, level.pressure, level.u, level.v};
}

} // namespace barocline::weather
