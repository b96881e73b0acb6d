#pragma once
// Ghost cells and fluxes at walls and at the inflow.

#include <barocline/models/weather/equations.hpp>

namespace barocline::weather {

enum class Boundary : std::uint8_t {
  periodic,
  wall,        ///< free slip: only pressure and normal stress act through it
  leaking_wall ///< miniWeather's: hyperviscosity carries momentum and ρθ through it
};

/// A ghost cell behind a wall. `mirror` is its image in the wall and `adjacent` the cell at the
/// wall. `density_ratio` is ρ̄ at the ghost cell over ρ̄ at the cell that it copies, which keeps the
/// tangential velocity equal.
template <int normal, class V, std::size_t N>
BAROCLINE_INLINE std::array<V, N> make_wall_ghost(Boundary wall, const std::array<V, N>& mirror,
                                                  const std::array<V, N>& adjacent,
                                                  V density_ratio) {
  std::array<V, N> ghost;
  BAROCLINE_UNROLL
  for (std::size_t n = 0; n < N; ++n) {
    ghost[n] = wall == Boundary::wall ? mirror[n] : adjacent[n];
    if (n == normal) ghost[n] = wall == Boundary::wall ? -ghost[n] : V(ScalarType<V>(0));
    else if (n >= x_momentum) ghost[n] = ghost[n] * density_ratio;
  }
  return ghost;
}

/// Zeroes the components of `flux` that the wall condition excludes.
template <int normal, class V, std::size_t N>
BAROCLINE_INLINE void apply_wall_flux_condition(Boundary wall, std::array<V, N>& flux) {
  BAROCLINE_UNROLL
  for (std::size_t n = 0; n < N; ++n)
    if (n == dens || (wall == Boundary::wall && n != normal)) flux[n] = ScalarType<V>(0);
}

/// In hydrostatic air, the vertical gradient of (ρθ)′ is proportional to this density anomaly.
template <class V, std::size_t N>
BAROCLINE_INLINE V compute_effective_density(const std::array<V, N>& state, const Level<V>& level) {
  return fma(reciprocal(level.theta) * ScalarType<V>(1 - heat_capacity_ratio), state[rho_theta],
             state[dens]);
}

/// Ghost cells mirror (ρθ)′, whose hydrostatic gradient does not vanish at the ground or the lid.
/// These terms, times the `buoyancy_filter` of `compute_euler_flux`, restore it in the flux of ρw
/// through the ground and through the face above it; at the lid they change sign. They take the
/// effective densities of the cells nearest the wall, and leave no force on the 2Δz wave.
template <class V> BAROCLINE_INLINE V compute_wall_weight(V adjacent_density, V next_density) {
  using Real = ScalarType<V>;
  return fma(V(Real(-22.0 / 3)), adjacent_density, next_density * Real(2));
}
template <class V> BAROCLINE_INLINE V compute_near_wall_weight(V adjacent_density) {
  return adjacent_density * ScalarType<V>(4.0 / 3);
}

/// The inflow of one row at x = 0: `u` in m s-1 and `theta` in K. A `theta` of 0 marks a row
/// without inflow.
template <class V> struct Jet {
  V u, theta;
};

/// A periodic ghost cell with its own density and transverse momentum, and the jet's u and θ.
template <class V, std::size_t N>
BAROCLINE_INLINE std::array<V, N> make_jet_ghost(std::array<V, N> ghost, const Level<V>& level,
                                                 const Jet<V>& jet) {
  const auto inside = jet.theta > V(ScalarType<V>(0));
  const V density = ghost[dens] + level.dens;
  ghost[x_momentum] = select(inside, density * jet.u, ghost[x_momentum]);
  ghost[rho_theta] = select(inside, fma(density, jet.theta, -level.rho_theta), ghost[rho_theta]);
  return ghost;
}

} // namespace barocline::weather
