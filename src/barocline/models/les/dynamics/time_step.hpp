#pragma once
// The choice of the time step, from the state and from the forcing that acts within the step.

#include <barocline/models/les/dynamics/forcing_levels.hpp>

namespace barocline::les {

/// Combines the limits of the dynamical core with those of the processes.
class TimeStepLimiter {
public:
  /// `heating` is the range of forcing.theta on each level, in K s-1. `setup` must outlive this.
  TimeStepLimiter(const Setup& setup, const InitialProfiles& initial,
                  std::vector<ValueRange> heating);

  /// The step from `time`, in s, whose rates at its end satisfy `time.cfl`; or `time.dt`.
  double compute_time_step(std::span<const LevelExtremes> state, double time);

private:
  /// The maximum of all rates, in s-1, at the end of a step of `dt` with input at `input_time`.
  double compute_max_rate(double dt, const InputTime& input_time);
  /// Sets the bounds on the tendencies of the dynamical core on level `k`.
  void bound_tendencies(int k, double heating_factor);
  double compute_buoyancy_rate(int k) const;

  const Setup& setup_;
  std::vector<ForcingLevel<double>> forcing_levels_;
  std::vector<ValueRange> heating_;
  StepEstimate estimate_;
  double inverse_spacing_; ///< the larger of the horizontal ones, in m-1
  double rotation_rate_;   ///< s-1
};

} // namespace barocline::les
