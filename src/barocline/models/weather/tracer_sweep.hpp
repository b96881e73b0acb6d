#pragma once
// Advection of a passive tracer along one axis by the mass fluxes of the dynamics. The scheme is
// conservative and monotone, and preserves a uniform mixing ratio.

#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/models/weather/equations.hpp>

namespace barocline::weather {

/// The mixing ratio at a face: third order in space and time where the tracer is smooth, and
/// limited elsewhere.
template <class V>
BAROCLINE_INLINE V compute_face_ratio(V far_upwind, V upwind, V downwind, V courant) {
  using Real = ScalarType<V>;
  const V downwind_difference = downwind - upwind;
  const V upwind_difference = upwind - far_upwind;
  const V complement = V(Real(1)) - courant;
  const V bound = complement * (complement + Real(1)) * upwind_difference;
  const V third_order =
      complement * Real(1.0 / 6) *
      fma(complement + Real(1), downwind_difference, (courant + Real(1)) * upwind_difference);
  const V zero = Real(0);
  return upwind + max(min(min(downwind_difference, bound), third_order),
                      min(max(max(downwind_difference, bound), third_order), zero));
}

template <class Real> struct TracerArguments {
  exec::Layout layout;
  exec::AxisRange span;
  std::array<const Real*, 3> from{}; ///< the mixing ratio, ρ′ before the sweep, and its mass flux
  std::array<Real*, 1> to{};
  const Level<Real>* levels = nullptr;
  Real diffusion = 0; ///< ν dt/Δ²
  const Real* source = nullptr;
  Real source_weight = 0;
  Real dither = 0;
};

template <class RealType, Axis sweep_axis> struct TracerSweep : TracerArguments<RealType> {
  using Schedule = exec::OverLines;
  using Result = void;
  using Real = RealType;
  static constexpr Axis axis = sweep_axis;
  static constexpr int rounds = 1, stages = 1, inputs = 3, outputs = 1;

  template <class Line> class LineUpdate {
    using V = typename Line::Value;
    using State = std::array<V, inputs>;
    enum Input : std::uint8_t { ratio, old_dens, mass_flux };

  public:
    BAROCLINE_INLINE LineUpdate(const TracerSweep& sweep, const Line& line)
        : sweep_(sweep), line_(line),
          line_dens_(line.gather(0, [&](Index3 cell) { return sweep.levels[cell.z].dens; })) {}

    /// The tracer flux and the mass flux through a face, times dt/Δ.
    BAROCLINE_INLINE State compute_flux(exec::Stage /*stage*/, int face,
                                        const Stencil<State>& cells) const {
      const auto& [a, b, c, d] = cells;
      const V mass = b[mass_flux];
      const V dens_below = compute_density(b, face - 1);
      const V dens_above = compute_density(c, face);
      const auto is_forward = mass > V(Real(0));
      const V face_ratio = compute_face_ratio(
          select(is_forward, a[ratio], d[ratio]), select(is_forward, b[ratio], c[ratio]),
          select(is_forward, c[ratio], b[ratio]),
          abs(mass) * reciprocal(select(is_forward, dens_below, dens_above)));
      const V diffusive_flux =
          (dens_below + dens_above) * (sweep_.diffusion / 2) * (b[ratio] - c[ratio]);
      return {mass * face_ratio + diffusive_flux, V(Real(0)), mass};
    }

    BAROCLINE_INLINE exec::FaceFluxes<State>
    compute_boundary_fluxes(exec::Stage stage, int face, const Stencil<State>& cells) const {
      const auto& [a, b, c, d] = cells;
      const int global_face = sweep_.span.to_global_face(face);
      const int top = sweep_.span.global_size;
      const State far_below = global_face == 1 ? b : a;
      const State far_above = global_face == top - 1 ? c : d;
      State face_flux = compute_flux(stage, face, {far_below, b, c, far_above});
      if (global_face == 0 || global_face == top) face_flux[ratio] = face_flux[mass_flux] = Real(0);
      return {face_flux, face_flux};
    }

    BAROCLINE_INLINE State update_state(exec::Stage /*stage*/, int cell, const State& /*start*/,
                                        State state, const State& lower, const State& upper) const {
      const V old_ratio = state[ratio];
      const V convergence = (lower[ratio] - lower[mass_flux] * old_ratio) -
                            (upper[ratio] - upper[mass_flux] * old_ratio);
      const V new_density = compute_density(state, cell) + (lower[mass_flux] - upper[mass_flux]);
      exec::UnbiasedSum<V> sum(old_ratio, sweep_.dither);
      sum.add_product(convergence, reciprocal(new_density));
      if (sweep_.source) sum.add_product(V(sweep_.source_weight), line_.load(sweep_.source, cell));
      state[ratio] = sum.get_total();
      return state;
    }

    BAROCLINE_INLINE void finish_round(int /*cell*/, bool /*owned*/, State& /*state*/,
                                       const State& /*upper*/) const {}
    BAROCLINE_INLINE void inspect_state(int /*cell*/, const State& /*state*/) const {}

  private:
    BAROCLINE_INLINE V compute_density(const State& state, int cell) const {
      return state[old_dens] + (axis == Axis::z ? V(sweep_.levels[cell].dens) : line_dens_);
    }

    const TracerSweep& sweep_;
    const Line& line_;
    V line_dens_;
  };

  template <class Line> BAROCLINE_INLINE LineUpdate<Line> get_physics(const Line& line) const {
    return {*this, line};
  }
};

} // namespace barocline::weather
