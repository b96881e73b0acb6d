#pragma once
// The low-storage third-order Runge-Kutta scheme of Williamson (1980), and the times at which its
// stages evaluate time-dependent input.

#include <array>

namespace barocline::physics {

/// An interval of time, in fractions of a step.
struct StepFraction {
  double begin = 0, end = 0;
};

/// A stage sets q = a q + tendency, and then state += b dt q.
struct RungeKuttaStage {
  double a, b;
  double time; ///< of its state, as a fraction of the step
  /// The weight of the stage's tendency in the complete step.
  double weight;
  /// The intervals over which the stage averages time-dependent input. Their length is `weight`,
  /// and those of all stages tile the step, so a source releases exactly its time integral. The
  /// second stage's interval is centred on its time, 1/3, which keeps the third order.
  std::array<StepFraction, 2> intervals;
};

inline constexpr std::array<RungeKuttaStage, 3> runge_kutta_stages{{
    {0, 1.0 / 3, 0, 1.0 / 6, {{{0, 10.0 / 60}}}},
    {-5.0 / 9, 15.0 / 16, 1.0 / 3, 3.0 / 10, {{{11.0 / 60, 29.0 / 60}}}},
    {-153.0 / 128, 8.0 / 15, 3.0 / 4, 8.0 / 15, {{{10.0 / 60, 11.0 / 60}, {29.0 / 60, 1}}}},
}};

/// The time at which input is evaluated: an instant, or intervals of a step to average over.
struct InputTime {
  double start = 0, dt = 0; ///< s; dt is 0 for an instant
  std::array<StepFraction, 2> intervals{{{0, 1}}};

  /// `compute_mean(begin, end)` is the mean of the input between two times, which may be equal.
  template <class ComputeMean> double evaluate_input(const ComputeMean& compute_mean) const {
    const auto compute_interval_mean = [&](StepFraction interval) {
      return compute_mean(start + interval.begin * dt, start + interval.end * dt);
    };
    const auto& [first, second] = intervals;
    const double mean = compute_interval_mean(first);
    const double second_length = second.end - second.begin;
    if (second_length == 0) return mean;
    return mean + (compute_interval_mean(second) - mean) * second_length /
                      (first.end - first.begin + second_length);
  }
};

} // namespace barocline::physics
