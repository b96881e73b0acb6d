#pragma once
// Kernels that read the state: output fields, domain totals and the maximum signal speed.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/reduction/contract.hpp>
#include <barocline/models/weather/equations.hpp>

namespace barocline::weather {

template <class RealType> struct StateReader {
  using Real = RealType;
  exec::Layout layout;
  std::array<const Real*, max_unknown_count> unknowns{}; ///< the last is null in 2-D
  const Level<Real>* levels = nullptr;

  template <class Site> BAROCLINE_INLINE auto load_state(const Site& site) const {
    std::array<typename Site::Value, max_unknown_count> state;
    BAROCLINE_UNROLL
    for (int n = 0; n < max_unknown_count; ++n)
      state[n] = n != y_momentum || unknowns[n] ? site.load(unknowns[n]) : Real(0);
    return state;
  }
};

enum class Quantity : std::uint8_t { copy, wind, theta, pressure };

/// Computes the wind, θ′ or p′.
template <class Real> struct ComputeOutputField : StateReader<Real> {
  using Schedule = exec::OverCells;
  using Result = void;

  Index3 cells;
  Quantity quantity;
  const Real* unknown; ///< from which it is computed
  Real* result;

  BAROCLINE_INLINE void operator()(Index3 cell) const {
    const std::int64_t offset = this->layout.offset(cell);
    const Level<Real>& level = this->levels[cell.z];
    const Real density_perturbation = this->unknowns[dens][offset];
    Real value = unknown[offset];
    if (quantity == Quantity::theta)
      value = compute_theta_perturbation(std::array{density_perturbation, value}, level);
    result[offset] = quantity == Quantity::pressure
                         ? level.pressure * compute_pressure_perturbation(value / level.rho_theta)
                         : value / (density_perturbation + level.dens);
  }
};

/// Domain totals and extremes. It sums perturbations from the background, which have a smaller
/// rounding error than the full values.
template <class Real> struct ComputeTotals : StateReader<Real>, exec::Reducing<3, 8> {
  enum Sum : std::uint8_t { mass, rho_theta_sum, energy, total_count };
  enum Extreme : std::uint8_t { theta, u, v, w, extreme_count };
  /// The maxima are those of each extreme, and then of its negative.
  static_assert(sum_count == total_count && maximum_count == 2 * extreme_count);
  Real dz;
  int first_level;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    using V = typename Site::Value;
    const auto state = this->load_state(site);
    const Level<V> level = broadcast_level<V>(this->levels[site.level]);
    const V specific_volume = reciprocal(state[dens] + level.dens);
    const std::array<V, extreme_count> values{
        compute_theta_perturbation(state, level) * specific_volume,
        state[x_momentum] * specific_volume, state[y_momentum] * specific_volume,
        state[z_momentum] * specific_volume};
    const V kinetic = (values[u] * state[x_momentum] + values[v] * state[y_momentum] +
                       values[w] * state[z_momentum]) *
                      Real(0.5);
    const V internal =
        level.pressure * Real(cv / gas_constant) *
        compute_pressure_perturbation(state[rho_theta] * reciprocal(level.rho_theta));
    const V potential =
        state[dens] * (Real(gravity) * dz * (Real(first_level + site.level) + Real(0.5)));
    return exec::Totals<V, total_count, 2 * extreme_count>{
        {state[dens], state[rho_theta], kinetic + internal + potential},
        {values[0], values[1], values[2], values[3], -values[0], -values[1], -values[2],
         -values[3]}};
  }
};

/// A tracer's mass, its maximum, and the maximum of its negative.
template <class Real> struct ComputeTracerTotals : StateReader<Real>, exec::Reducing<1, 2> {
  const Real* tracer;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    const auto ratio = site.load(tracer);
    const auto density = site.load(this->unknowns[dens]) + this->levels[site.level].dens;
    return exec::Totals<typename Site::Value, 1, 2>{{density * ratio}, {ratio, -ratio}};
  }
};

/// max (|u| + c) / Δ over the axes, in s-1. `inverse_spacing` is 1/Δ, or 0 for an axis without a
/// sweep.
template <class V>
BAROCLINE_INLINE V compute_signal_rate(const std::array<V, max_unknown_count>& state,
                                       const Level<V>& level,
                                       const exec::Triple<ScalarType<V>>& inverse_spacing) {
  const V sound_speed = compute_sound_speed(state, level);
  const V specific_volume = reciprocal(state[dens] + level.dens);
  const auto compute_axis_rate = [&](Axis axis) {
    return fma(abs(state[get_momentum_index(axis)]), specific_volume, sound_speed) *
           inverse_spacing[axis];
  };
  return max(compute_axis_rate(Axis::x),
             max(compute_axis_rate(Axis::y), compute_axis_rate(Axis::z)));
}

template <class Real> struct FindMaxSignalRate : StateReader<Real>, exec::Reducing<0, 1> {
  exec::Triple<Real> inverse_spacing;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    using V = typename Site::Value;
    const V rate = compute_signal_rate(
        this->load_state(site), broadcast_level<V>(this->levels[site.level]), inverse_spacing);
    return exec::Totals<V, 0, 1>{{}, {rate}};
  }
};

} // namespace barocline::weather
