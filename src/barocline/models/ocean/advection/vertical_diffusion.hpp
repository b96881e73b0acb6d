#pragma once

#include <barocline/exec/schedules/through_columns/contract.hpp>
#include <barocline/models/ocean/circulation/time_interpolant.hpp>
#include <barocline/numerics/tridiagonal.hpp>

namespace barocline::ocean {

/// Backward-Euler vertical diffusion, fused with an explicit `Stage`. The stage passes the new cell
/// volume, and a function from tracer index to new value, to its callback.
template <class Stage> struct ImplicitVerticalDiffusion {
  using Real = typename Stage::Real;
  using Schedule = exec::ThroughColumns;
  using Result = void;

  exec::RaggedColumns ragged_grid;
  Stage stage;
  const Real* coupling; ///< volume exchanged through the bottom face, in m3
  Tracers<Real> to;
  int count;

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& each) const {
    stage(at, [&](const auto& volume, const auto& compute_value)
                  BAROCLINE_LAMBDA { each({volume, at(coupling)}, compute_value); });
  }

  BAROCLINE_INLINE static numerics::SweepWeights<Real>
  compute_links(Real volume, Real coupling_below, double& excess) {
    return numerics::compute_sweep_weights(volume, coupling_below, excess);
  }
  template <class Value>
  BAROCLINE_INLINE static Value apply_link(const Value& value, const Value& neighbour,
                                           const Value& weight) {
    return numerics::interpolate(value, neighbour, weight);
  }
};

/// The stage without advection: it passes on `from` unchanged.
template <class R> struct IdentityStage {
  using Real = R;

  Tracers<Real> from;
  const Real* volume;

  template <class Site, class Callback>
  BAROCLINE_INLINE void operator()(const Site& at, const Callback& callback) const {
    callback(at(volume), [&](int tracer) BAROCLINE_LAMBDA { return at(from, tracer); });
  }
};

/// The stage of iterative refinement: the defect of the rounded `solution` in the implicit
/// equations. Solving with it as the right-hand side gives the error of the solution.
struct DiffusionDefect {
  using Real = float;

  Tracers<Real> from, residuals; ///< their sum is the state before diffusion
  Tracers<Real> solution;
  const Real *volume, *coupling;

  template <class Site, class Callback>
  BAROCLINE_INLINE void operator()(const Site& at, const Callback& callback) const {
    using Value = typename Site::Value;
    const auto above = at.template shift_by<Axis::z, -1>();
    const auto below = at.template shift_by<Axis::z, 1>();
    const Value upper_coupling = above(coupling);
    const Value lower_coupling = at(coupling);
    const Value inverse_volume = invert_or_zero(at(volume));
    callback(at(volume), [&](int tracer) BAROCLINE_LAMBDA {
      const Value value = at(solution, tracer);
      const Value gain = upper_coupling * (above(solution, tracer) - value) +
                         lower_coupling * (below(solution, tracer) - value);
      return ((at(from, tracer) - value) + gain * inverse_volume) + at(residuals, tracer);
    });
  }
};

} // namespace barocline::ocean
