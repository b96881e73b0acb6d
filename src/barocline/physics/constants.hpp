#pragma once
// Physical constants, and the C-grid operators that every process uses.

#include <barocline/grid/c_grid.hpp>

namespace barocline::physics {

using namespace numerics::c_grid;

inline constexpr double gravity = 9.81; ///< m s-2
inline constexpr double von_karman = 0.4;

/// The stability limit of K dt (1/dx^2 + 1/dy^2 + 1/dz^2) at a Courant number of 1.
inline constexpr double max_diffusion_number = 0.375;

} // namespace barocline::physics
