#pragma once

#include <barocline/models/shell/equations/grid_passes.hpp>
#include <barocline/models/shell/equations/inner_core.hpp>
#include <barocline/models/shell/equations/wall_constraints.hpp>
#include <barocline/models/shell/kernels/modes.hpp>
#include <barocline/models/shell/reference_state/steady_state.hpp>

namespace barocline::shell {

/// Advances a spectral state in time. Between calls, the synthesis profiles and the forcing of age
/// 0 correspond to the current state. All functions except the constructor are collective.
class TimeStepper {
public:
  /// The multistep history, apart from the forcing arrays.
  struct History {
    int valid_count = 0;           ///< number of valid previous forcings, 0 to 2
    std::array<double, 2> steps{}; ///< the last two time steps, most recent first
  };

  explicit TimeStepper(SpectralState& state);
  static double estimate_device_bytes(const Config& config, DegreeRange degrees);

  /// Uploads the constant forcing and the values of the coupled walls. Call it before any step.
  void set_steady_forcing(const SteadyState& steady_state);
  /// Adds the steady solutions of diffusion with which the scalars meet their coupled conditions.
  void balance_coupled_walls();

  /// Recomputes the forcing and the stability rate. Call it after modifying the state.
  void evaluate_forcing();
  /// Takes `step_count` steps, and waits for the device only once per group of steps. Returns the
  /// number of steps after which the stability rate was first infinite, or else `step_count`.
  int advance_steps(double dt, int step_count);

  /// Writes the time derivative of the coefficients to the device array `tendency`.
  void compute_tendency(double* tendency) const;
  /// Null unless the inner core rotates or conducts.
  const InnerCore* find_core() const { return core_ ? &*core_ : nullptr; }

  /// The maximum rate of advection and Alfven waves, per unit time; infinite for a non-finite
  /// state.
  double get_stability_rate() const { return stability_rate_; }

  /// The device array of the forcing `age` steps ago, with the layout of the coefficients.
  double* get_forcing(int age) const { return forcing_[age].data(); }
  History history;

private:
  /// The stability rate is accumulated in the transform's maximum with index `rate_index`.
  void launch_forcing(int rate_index);
  void launch_step(double dt, int rate_index);
  /// Sets the stability rate to the first infinite one of `rate_count`, or else to the last.
  /// Returns its index plus one.
  int fetch_stability_rate(int rate_count);
  /// `times` are the times of the valid forcings, relative to the start of the step.
  void launch_advance(const double* previous, double* next, double dt,
                      std::span<const double> times);
  CoefficientArrays get_arrays(const double* previous, double* next) const;
  void rotate_forcing_history();

  SpectralState& state_;
  std::array<exec::Buffer<double>, 3> forcing_;
  GridPasses grid_passes_;
  std::optional<InnerCore> core_;
  std::optional<WallConstraints> coupled_walls_;
  std::vector<exec::Buffer<double>> sources_;
  exec::Buffer<const double*> source_pointers_; ///< for each unknown
  exec::Buffer<int> degrees_;
  double stability_rate_ = 0;
};

} // namespace barocline::shell
