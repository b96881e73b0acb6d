#pragma once
// Kernels with integer-valued results, so that tests can compare them exactly.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/exec/schedules/reduction/contract.hpp>

namespace barocline::test {

template <class Value>
BAROCLINE_INLINE Value compute_asymmetric_flux(Value a, Value b, Value c, Value d) {
  return a - b - b + c + d;
}

/// The flux through a boundary face is its index modulo 3 for the cell below, and 1 more for the
/// cell above.
template <class RealType, exec::Axis line_axis> struct AsymmetricSweep {
  using Schedule = exec::OverLines;
  using Result = void;
  using Real = RealType;
  static constexpr exec::Axis axis = line_axis;
  static constexpr bool has_high_register_pressure =
      sizeof(Real) == sizeof(float); // covers both GPU code paths
  static constexpr int stages = 3, inputs = 1, outputs = 1;
  exec::Layout layout;
  exec::AxisRange span;
  int rounds;
  std::array<const Real*, 1> from;
  std::array<Real*, 1> to;
  Real* last_flux;

  template <class Line> struct Physics {
    using Value = typename Line::Value;
    using State = std::array<Value, 1>;
    const Line& line;
    Real* last_flux;

    BAROCLINE_INLINE State compute_flux(exec::Stage /*stage*/, int /*face*/,
                                        const exec::Stencil<State>& cells) const {
      return {compute_asymmetric_flux(cells.far_below[0], cells.below[0], cells.above[0],
                                      cells.far_above[0])};
    }
    BAROCLINE_INLINE exec::FaceFluxes<State>
    compute_boundary_fluxes(exec::Stage /*stage*/, int face,
                            const exec::Stencil<State>& /*cells*/) const {
      return {{Value(Real(face % 3))}, {Value(Real(face % 3 + 1))}};
    }
    BAROCLINE_INLINE State update_state(exec::Stage stage, int /*cell*/, const State& initial,
                                        const State& /*current*/, const State& lower,
                                        const State& upper) const {
      return {initial[0] + lower[0] - upper[0] + Real(stage.round + stage.index)};
    }
    BAROCLINE_INLINE void finish_round(int cell, bool is_owned, State& /*state*/,
                                       const State& upper) const {
      if (is_owned) line.store(last_flux, cell, upper[0]);
    }
    BAROCLINE_INLINE void inspect_state(int /*cell*/, const State& /*state*/) const {}
  };

  template <class Line> BAROCLINE_INLINE Physics<Line> get_physics(const Line& line) const {
    return {line, last_flux};
  }
};

struct StoreCellIndices {
  using Schedule = exec::OverCells;
  using Result = void;
  exec::Index3 cells;
  exec::Layout layout;
  double* to;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    to[layout.offset(cell)] = 1 + cell.x + cells.x * (cell.y + cells.y * cell.z);
  }
};

struct SumAndExtremes : exec::Reducing<1, 2> {
  using Real = double;
  exec::Layout layout;
  const double* field;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    const auto value = site.load(field);
    return exec::Totals<typename Site::Value, 1, 2>{{value}, {value, -value}};
  }
};

} // namespace barocline::test
