#pragma once

#include <barocline/core/box.hpp>
#include <barocline/exec/axis_range.hpp>

#include <array>

namespace barocline::exec {

/// Conservative stages along every line of `Kernel::axis`, in one pass over memory.
///
/// The state is loaded from `kernel.from`, advanced by `kernel.rounds` rounds of `Kernel::stages`
/// stages, and stored in `kernel.to` for the cells in [`span.begin`, `span.end`). Tiles overlap by
/// two cells per stage and need no barrier. `kernel.get_physics(line)` returns an object with:
///   compute_flux(stage, face, stencil)             the flux through an interior face
///   compute_boundary_fluxes(stage, face, stencil)  `FaceFluxes`, if `span.is_near_boundary(face)`
///   update_state(stage, cell, initial, current, lower, upper)  the state after the stage
///   finish_round(cell, is_owned, state&, upper)    called after the last stage of each round
///   inspect_state(cell, state)                     called once, before the state is stored
/// Face i is below cell i, and `initial` is the state at the start of the round. Stencil values
/// beyond a closed boundary are undefined. Only a cell that `is_owned` may write to memory.
/// `line` provides `load(field, i)`, `store(field, i, value)`, `gather(i, read_cell)` and
/// `run_where(mask, i, action)`. A kernel may set the constant `has_high_register_pressure`.
/// A kernel that needs many registers may say so with a constant `has_high_register_pressure`.
struct OverLines {};

struct Stage {
  int round, index;
};

inline constexpr int stencil_radius_per_stage = 2;
inline constexpr int max_rounds = 2;

/// The two cells on each side of a face, in increasing index order.
template <class State> struct Stencil {
  const State &far_below, &below, &above, &far_above;
};

/// The flux through a face for the cell below and for the cell above. The two differ only where a
/// boundary condition is a source or a sink.
template <class State> struct FaceFluxes {
  State for_below, for_above;
};

/// `Line` is the back end's type for the argument of `get_physics`.
template <class Kernel, class Line, class State = std::array<typename Line::Value, Kernel::inputs>>
concept LineKernel = requires(const Kernel& kernel, const Line& line, Stage stage, State state,
                              const Stencil<State>& stencil) {
  { kernel.layout } -> std::convertible_to<Layout>;
  { kernel.span } -> std::convertible_to<AxisRange>;
  { kernel.rounds * Kernel::stages } -> std::convertible_to<int>;
  { kernel.from[Kernel::inputs - 1] } -> std::convertible_to<const typename Kernel::Real*>;
  { kernel.to[Kernel::outputs - 1] } -> std::convertible_to<typename Kernel::Real*>;
  { kernel.get_physics(line).compute_flux(stage, 0, stencil) } -> std::same_as<State>;
  {
    kernel.get_physics(line).compute_boundary_fluxes(stage, 0, stencil)
  } -> std::same_as<FaceFluxes<State>>;
  {
    kernel.get_physics(line).update_state(stage, 0, state, state, state, state)
  } -> std::same_as<State>;
  kernel.get_physics(line).finish_round(0, true, state, state);
  kernel.get_physics(line).inspect_state(0, state);
};

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_lines/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_lines/cpu.hpp>
#endif
