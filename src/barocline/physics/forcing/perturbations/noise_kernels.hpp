#pragma once
// Kernels for the random perturbations that trigger turbulence.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/numerics/random.hpp>
#include <barocline/physics/constants.hpp>

namespace barocline::physics {

/// Adds uniform random numbers in [-amplitude, amplitude] to `cells.z` levels from `first_level`.
template <class Real> struct AddNoise {
  using Schedule = exec::OverCells;
  using Result = void;

  Index3 cells;
  int first_level;
  exec::Layout layout;
  Index3 local_start, global_shape;
  Real* field;
  Real amplitude;
  std::uint32_t seed, stream;
  std::int64_t step;

  BAROCLINE_INLINE void operator()(Index3 cell) const {
    cell.z += first_level;
    field[layout.offset(cell)] +=
        amplitude *
        static_cast<Real>(numerics::generate_uniform_noise(
            seed, stream, step, exec::get_linear_index(global_shape, local_start + cell)));
  }
};

/// Adds to `target` the seven-point mean of `source`, with weight 1/2 at the centre.
template <class Real> struct AddSmoothed : MeshKernel<Real> {
  const Real* source;
  Real* target;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    auto sum = site(source) * Real(6);
    BAROCLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      sum = sum + (site(source, get_unit_offset(axis)) + site(source, -get_unit_offset(axis)));
    site.store(target, site.reload(target) + sum * Real(1.0 / 12));
  }
};

} // namespace barocline::physics
