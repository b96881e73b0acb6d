#pragma once
// The data from which processes compute their limits on the time step. A limit is a rate in s-1:
// the model chooses dt so that rate * dt <= time.cfl for every rate.

#include <barocline/physics/constants.hpp>
#include <barocline/physics/reference_state.hpp>
#include <barocline/physics/runge_kutta.hpp>
#include <barocline/physics/value_range.hpp>

#include <vector>

namespace barocline::physics {

/// Extremes over the fluid cells of one level.
struct LevelExtremes {
  double transport_rate = 0; ///< the stability rate of advection and diffusion, in s-1
  double max_speed = 0;      ///< the maximum of |u| + |v|, in m s-1
  ValueRange theta;          ///< less the storage offset, in K; empty if the level has no fluid
  double max_tke_source = 0; ///< m2 s-3
};

/// The state of one level, and upper bounds on its tendencies during a trial step.
struct LevelEstimate {
  LevelMetrics<double> metrics;
  ReferenceLevel<double> reference;
  LevelExtremes state;
  double acceleration = 0; ///< of |u| + |v|, in m s-2
  double shear_growth = 0; ///< of the vertical shear, in s-2
  /// Of |d theta / dt|, in K s-1. A process that heats adds to it; later processes and the
  /// buoyancy limit use the sum.
  double heating = 0;
};

/// A trial step.
struct StepEstimate {
  double dt = 0;        ///< s
  InputTime input_time; ///< for the mean of time-dependent input over the step
  std::vector<LevelEstimate> levels;
  double max_rate = 0; ///< s-1

  /// Limits the step by `rate`, in s-1, which is a bound for the end of the trial step.
  void include_rate(double rate) { max_rate = std::max(max_rate, rate); }
};

} // namespace barocline::physics
