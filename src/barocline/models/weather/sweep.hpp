#pragma once
// The sweep kernel: three Runge-Kutta stages of the equations along one axis.

#include <barocline/exec/atomic.hpp>
#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/models/weather/boundaries.hpp>

namespace barocline::weather {

inline constexpr int stages_per_sweep = 3;

/// The first cell with a non-positive density or ρθ is encoded in one word: the cell index in these
/// low bits, and the sweep index above them.
inline constexpr int fault_cell_bits = 44;
inline constexpr std::uint64_t no_fault = INT64_MAX;

/// The coefficients of the terms in a stage of length τ.
template <class Real> struct StageWeights {
  Real divergence; ///< −τ/Δ, over `face_scale`
  Real damping;    ///< of the third difference, in the flux
  Real buoyancy;   ///< −τg
  Real length;     ///< τ
};

template <class Real> struct SweepArguments {
  exec::Layout layout;
  exec::AxisRange span;
  Index3 start, global_cells; ///< the origin of the local box, and the shape of the global grid
  Boundary boundary = Boundary::periodic;
  int rounds = 1; ///< sweeps in this pass over memory
  std::array<const Real*, max_unknown_count> from{};
  std::array<Real*, max_unknown_count> to{};
  std::array<StageWeights<Real>, stages_per_sweep> weights{};
  const Level<Real>* levels = nullptr;         ///< by z index, with two ghosts at each end
  const FaceBackground<Real>* faces = nullptr; ///< by z index, where this axis has its faces
  std::uint64_t* fault = nullptr;
  std::uint64_t sweep_index = 0;
  Real buoyancy_filter = 0; ///< see `compute_euler_flux`

  Real viscosity = 0; ///< ν/Δ, times `face_scale`
  std::array<const Real*, max_unknown_count> forcing{};
  std::array<std::array<Real, max_unknown_count>, exec::max_rounds> forcing_factor{};
  std::array<Real, exec::max_rounds> dither{}; ///< see `exec::UnbiasedSum`
  const Real* sponge = nullptr;
  Real sponge_dither = 0;
  const Jet<Real>* jets = nullptr; ///< by row
  Real* mass_flux = nullptr;       ///< receives the density that left each cell by its upper face

  bool has_optional_terms() const {
    bool has_forcing = false;
    for (const Real* field : forcing) has_forcing |= field != nullptr;
    return has_forcing || viscosity != 0 || sponge || jets || mass_flux;
  }
};

template <class Kernel, class Line> class LineSweep {
  using Real = typename Kernel::Real;
  using V = typename Line::Value;
  using State = std::array<V, Kernel::inputs>;
  static constexpr int normal = get_momentum_index(Kernel::axis);
  static constexpr bool vertical = Kernel::axis == Axis::z;

public:
  BAROCLINE_INLINE LineSweep(const Kernel& sweep, const Line& line) : sweep_(sweep), line_(line) {
    if constexpr (!vertical) {
      const auto gather_level = [&](const auto* table, auto member) {
        return line.gather(0, [&](Index3 cell) { return table[cell.z].*member; });
      };
      using F = FaceBackground<Real>;
      using L = Level<Real>;
      face_ = {gather_level(sweep.faces, &F::dens), gather_level(sweep.faces, &F::rho_theta),
               gather_level(sweep.faces, &F::inverse_rho_theta),
               gather_level(sweep.faces, &F::pressure)};
      level_.dens = gather_level(sweep.levels, &L::dens);
      level_.rho_theta = gather_level(sweep.levels, &L::rho_theta);
      level_.theta = gather_level(sweep.levels, &L::theta);
    }
  }

  BAROCLINE_INLINE State compute_flux(exec::Stage stage, int face, const Stencil<State>& cells,
                                      bool is_open = true) const {
    State flux = compute_euler_flux<normal>(cells, get_face_background(face),
                                            V(sweep_.weights[stage.index].damping),
                                            V(sweep_.buoyancy_filter), is_open);
    if (Kernel::optional_terms && sweep_.viscosity != 0)
      add_viscous_flux(flux, cells.below, cells.above, get_level(face - 1), get_level(face),
                       V(sweep_.viscosity));
    return flux;
  }

  BAROCLINE_INLINE exec::FaceFluxes<State>
  compute_boundary_fluxes(exec::Stage stage, int face, const Stencil<State>& cells) const {
    if constexpr (Kernel::optional_terms && Kernel::axis == Axis::x)
      if (sweep_.jets) return compute_inflow_fluxes(stage, face, cells);
    const State flux = compute_wall_flux(stage, face, cells);
    return {flux, flux};
  }

  BAROCLINE_INLINE State update_state(exec::Stage stage, int cell, const State& start,
                                      const State& current, const State& lower,
                                      const State& upper) const {
    const StageWeights<Real>& weights = sweep_.weights[stage.index];
    constexpr bool is_dithered = Kernel::optional_terms && std::is_same_v<Real, float>;
    State next;
    BAROCLINE_UNROLL
    for (int n = 0; n < Kernel::inputs; ++n) {
      exec::UnbiasedSum<V, is_dithered> sum(start[n], sweep_.dither[stage.round]);
      sum.add_product(V(weights.divergence), upper[n] - lower[n]);
      if (vertical && n == normal) sum.add_product(V(weights.buoyancy), current[dens]);
      if (Kernel::optional_terms && n != dens && sweep_.forcing[n])
        sum.add_product(V(weights.length * sweep_.forcing_factor[stage.round][n]),
                        line_.load(sweep_.forcing[n], cell));
      next[n] = sum.get_total();
    }
    return next;
  }

  BAROCLINE_INLINE void finish_round(int cell, bool owned, State& state, const State& upper) const {
    if constexpr (Kernel::optional_terms) {
      const StageWeights<Real>& last_stage = sweep_.weights[stages_per_sweep - 1];
      if (vertical && sweep_.sponge)
        apply_rayleigh_damping(state, get_level(cell),
                               line_.load(sweep_.sponge, cell) * last_stage.length,
                               sweep_.sponge_dither);
      if (sweep_.mass_flux && owned)
        line_.store(sweep_.mass_flux, cell, upper[dens] * -last_stage.divergence);
    }
  }

  BAROCLINE_INLINE void inspect_state(int cell, const State& state) const {
    if (cell < 0) return; // the neighbouring rank owns this cell
    const auto is_physical = logical_and(state[dens] > -get_level(cell).dens,
                                         state[rho_theta] > -get_level(cell).rho_theta);
    line_.run_where(!is_physical, cell, [&](Index3 at) {
      const std::uint64_t cell_index =
          exec::get_linear_index(sweep_.global_cells, sweep_.start + at);
      exec::atomic_min(sweep_.fault, sweep_.sweep_index << fault_cell_bits | cell_index);
    });
  }

private:
  BAROCLINE_INLINE Level<V> get_level(int cell) const {
    if constexpr (vertical) return broadcast_level<V>(sweep_.levels[cell]);
    else return level_;
  }

  BAROCLINE_INLINE FaceBackground<V> get_face_background(int face) const {
    if constexpr (vertical) {
      const FaceBackground<Real> at = sweep_.faces[face];
      return {at.dens, at.rho_theta, at.inverse_rho_theta, at.pressure};
    } else {
      return face_;
    }
  }

  BAROCLINE_INLINE State compute_wall_flux(exec::Stage stage, int face,
                                           const Stencil<State>& cells) const {
    const Boundary wall = sweep_.boundary;
    const int bottom = -sweep_.span.offset;
    const int top = bottom + sweep_.span.global_size;
    const auto make_ghost = [&](int at, int image, const State& mirror, const State& adjacent) {
      const int copied = wall == Boundary::wall ? image : (at < bottom ? bottom : top - 1);
      const V density_ratio =
          vertical ? get_level(at).dens * reciprocal(get_level(copied).dens) : V(Real(1));
      return make_wall_ghost<normal>(wall, mirror, adjacent, density_ratio);
    };
    State a = cells.far_below, b = cells.below, c = cells.above, d = cells.far_above;
    const auto compute_density = [&](const State& state, int cell) {
      return compute_effective_density(state, get_level(cell));
    };
    V weight;
    if (face == bottom) {
      a = make_ghost(bottom - 2, bottom + 1, d, c);
      b = make_ghost(bottom - 1, bottom, c, c);
      weight = compute_wall_weight(compute_density(c, bottom), compute_density(d, bottom + 1));
    } else if (face == bottom + 1) {
      a = make_ghost(bottom - 1, bottom, b, b);
      weight = compute_near_wall_weight(compute_density(b, bottom));
    } else if (face == top - 1) {
      d = make_ghost(top, top - 1, c, c);
      weight = -compute_near_wall_weight(compute_density(c, top - 1));
    } else {
      c = make_ghost(top, top - 1, b, b);
      d = make_ghost(top + 1, top - 2, a, b);
      weight = -compute_wall_weight(compute_density(b, top - 1), compute_density(a, top - 2));
    }
    const bool is_open = face != bottom && face != top;
    State face_flux = compute_flux(stage, face, {a, b, c, d}, is_open);
    if constexpr (vertical)
      face_flux[normal] = fma(V(sweep_.buoyancy_filter), weight, face_flux[normal]);
    if (!is_open) apply_wall_flux_condition<normal>(wall, face_flux);
    return face_flux;
  }

  BAROCLINE_INLINE exec::FaceFluxes<State>
  compute_inflow_fluxes(exec::Stage stage, int face, const Stencil<State>& cells) const {
    const auto gather_row = [&](Real Jet<Real>::* member) {
      return line_.gather(0, [&](Index3 cell) {
        return sweep_.jets[cell.y + std::int64_t{sweep_.layout.cells.y} * cell.z].*member;
      });
    };
    const Jet<V> jet{gather_row(&Jet<Real>::u), gather_row(&Jet<Real>::theta)};
    // The jet enters the fluxes at faces 0 and 1 but not the last cell's outflow, so it adds mass.
    const int global_face = sweep_.span.to_global_face(face);
    const State far_below =
        global_face < 2 ? make_jet_ghost(cells.far_below, level_, jet) : cells.far_below;
    const State below = global_face < 1 ? make_jet_ghost(cells.below, level_, jet) : cells.below;
    const State with_jet =
        compute_flux(stage, face, {far_below, below, cells.above, cells.far_above});
    return {global_face == 0 ? compute_flux(stage, face, cells) : with_jet, with_jet};
  }

  const Kernel& sweep_;
  const Line& line_;
  // A horizontal line has one background.
  FaceBackground<V> face_{};
  Level<V> level_{};
};

/// Without `with_optional_terms` the kernel leaves out viscosity, forcing, sponge, inflow and
/// tracers, and needs fewer registers.
template <class RealType, int dimensions, Axis sweep_axis, bool with_optional_terms>
struct Sweep : SweepArguments<RealType> {
  using Schedule = exec::OverLines;
  using Result = void;
  using Real = RealType;
  static constexpr Axis axis = sweep_axis;
  static constexpr bool optional_terms = with_optional_terms;
  static constexpr bool has_high_register_pressure = with_optional_terms || dimensions == 3;
  static constexpr int stages = stages_per_sweep;
  static constexpr int inputs = dimensions + 2, outputs = inputs;

  template <class Line>
  BAROCLINE_INLINE LineSweep<Sweep, Line> get_physics(const Line& line) const {
    return {*this, line};
  }
};

} // namespace barocline::weather
