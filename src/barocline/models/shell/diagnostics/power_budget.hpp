#pragma once

#include <barocline/diagnostics/sink.hpp>
#include <barocline/models/shell/diagnostics/evaluation/mode_summation.hpp>
#include <barocline/models/shell/equations/time_stepper.hpp>

namespace barocline::shell {

/// The statistics of the eigenfunction coefficients a and their forcing F. The eigenfunctions are
/// orthonormal in the energy, which is thus a^2 / 2, with the source a F and the sink decay a^2.
class PowerBudget {
public:
  /// `state` and `stepper` must outlive the budget.
  PowerBudget(const SpectralState& state, const TimeStepper& stepper);

  /// Adds the terms of the budget, as means over the volume of the shell, and the drift rate.
  /// Collective.
  void add_statistics(double buoyancy_power, diagnostics::Statistics& values);

private:
  /// The factors of a product of coefficients, on (degree, function).
  struct Potential {
    const Unknown* unknown;
    BroadcastView energy_factors, dissipation_factors;
    BroadcastView steady_factors; ///< for the dissipation of the boundary functions
  };

  Potential tabulate_factors(const Unknown& unknown);

  const SpectralState& state_;
  const TimeStepper& stepper_;
  ModeSummation summation_;
  const double* unit_weights_;
  std::vector<Potential> potentials_;
};

/// Whether a wall rotates at a prescribed rate, and so does work on the fluid.
bool has_driven_wall(const Config& config);

} // namespace barocline::shell
