#pragma once
// The physics, written once for the CPU and the GPU.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/physics/stage_weights.hpp>

namespace radon {

using namespace barocline;
using namespace barocline::physics;

/// Adds the tendency -decay_rate * current to `next`.
template <class Real> struct AddDecay : MeshKernel<Real> {
  const Real* current;
  Real* next;
  Real decay_rate; ///< s-1
  StageWeights<Real> weights;
  bool is_bounded; ///< whether the loss is limited so that the scalar stays above `bound`
  LowerBound<Real> bound;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    const auto value = site.reload(next);
    auto loss_rate = site(current) * decay_rate;
    if (is_bounded) loss_rate = min(loss_rate, bound.compute_max_loss_rate(value, site(current)));
    site.store(next, weights.add_tendency(value, -loss_rate));
  }
};

/// Adds `duration` times the concentration on the lowest level to `exposure`.
template <class Real> struct AccumulateExposure {
  using Schedule = exec::OverCells;
  using Result = void;

  Index3 cells; ///< of the surface
  exec::Layout surface_layout, volume_layout;
  Real* exposure;
  const Real* concentration;
  Real duration; ///< s

  BAROCLINE_INLINE void operator()(Index3 cell) const {
    exposure[surface_layout.offset(cell)] += duration * concentration[volume_layout.offset(cell)];
  }
};

} // namespace radon
