#pragma once

namespace barocline::physics {

/// The Boussinesq reference state on one level. The buoyancy, in m s-2, is
/// buoyancy_parameter * (stored theta - `theta`).
template <class Real> struct ReferenceLevel {
  Real buoyancy_parameter; ///< g / reference potential temperature, in m s-2 K-1
  Real theta;              ///< the reference profile less the storage offset of theta, in K
};

} // namespace barocline::physics
