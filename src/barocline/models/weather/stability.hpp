#pragma once
// Von Neumann analysis of one sweep.

namespace barocline::weather {

/// The dimensionless numbers of one step along one axis.
struct SweepNumbers {
  double courant;   ///< of the fastest signal
  double damping;   ///< the fraction of the shortest wave that hyperviscosity removes in a stage
  double diffusion; ///< ν dt / Δ²
};

/// The largest factor, at most 1, by which dt can be multiplied so that no wave grows.
double find_stable_fraction(const SweepNumbers& numbers);

} // namespace barocline::weather
