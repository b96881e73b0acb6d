#pragma once
// Symmetric tridiagonal systems along z, as from implicit diffusion:
//   diagonal[k] x[k] + coupling[k] (x[k] - x[k-1]) + coupling[k+1] (x[k] - x[k+1]) = rhs[k].
// Elimination runs from the top down. So if rhs is zero above some level, the levels below it can
// be solved without visiting the others.

#include <barocline/exec/schedules/down_and_up/contract.hpp>

namespace barocline::numerics {

/// One level of the elimination. `excess` is the diagonal contribution of the levels above (0 at
/// the top), and is updated for the next level. Returns the inverse pivot, or 0 for a singular
/// pivot. All terms are positive, so there is no cancellation.
BAROCLINE_INLINE double compute_inverse_pivot(double diagonal, double coupling_below,
                                              double& excess) {
  const double pivot = diagonal + excess + coupling_below;
  const double inverse = pivot > 0 ? exec::reciprocal(pivot) : 0;
  excess = coupling_below * (diagonal + excess) * inverse;
  return inverse;
}

/// The elimination for rhs[k] = diagonal[k] c[k], as in an implicit diffusion step. Both sweeps,
/// down and then up, `interpolate` each value towards its neighbour with these weights. So a
/// uniform c is preserved exactly, and x stays within the bounds of c.
template <class Real> struct SweepWeights {
  Real above_weight, below_weight;
};
template <class Real>
BAROCLINE_INLINE SweepWeights<Real> compute_sweep_weights(Real diagonal, Real coupling_below,
                                                          double& excess) {
  const double above_weight = excess * exec::reciprocal(diagonal + excess);
  return {
      static_cast<Real>(above_weight),
      static_cast<Real>(coupling_below * compute_inverse_pivot(diagonal, coupling_below, excess))};
}
template <class Value>
BAROCLINE_INLINE Value interpolate(const Value& value, const Value& neighbour,
                                   const Value& weight) {
  using exec::fma;
  return fma(weight, neighbour - value, value);
}

/// Solves factorised systems in place. Pairs of columns along x, such as complex numbers, share a
/// matrix.
template <class R> struct SolveColumns {
  using Real = R;
  using Schedule = exec::DownAndUp;
  using Result = void;

  exec::Layout layout;
  exec::LevelRange levels;
  Real* values;
  const Real* inverse_pivots; ///< with half the pitches of `layout`
  const Real* coupling;       ///< indexed by face; 0 at the bottom and top
  Real scale;                 ///< factor of the right-hand side

  template <class Site> BAROCLINE_INLINE auto load_weight(const Site& site) const {
    return site.load_pair_value(inverse_pivots);
  }
  template <class Value>
  BAROCLINE_INLINE Value scale_value(const Value& rhs, const Value& inverse) const {
    return inverse * Value(scale) * rhs;
  }
  template <exec::SweepDirection direction, class Value>
  BAROCLINE_INLINE Value compute_link(int level, const Value& inverse) const {
    return inverse * Value(coupling[level + (direction == exec::SweepDirection::down ? 1 : 0)]);
  }
};

} // namespace barocline::numerics
