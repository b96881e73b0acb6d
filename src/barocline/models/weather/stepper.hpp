#pragma once

#include <barocline/exec/axis_range.hpp>
#include <barocline/models/weather/background_tables.hpp>
#include <barocline/models/weather/forcing_fields.hpp>
#include <barocline/models/weather/sweep.hpp>

namespace barocline::weather {

/// Integrates in time by a sequence of sweeps, whose indices count from the start of each call.
template <class Real> class Stepper {
public:
  /// Does not communicate. The arguments must outlive the stepper.
  Stepper(const Config& config, const FieldIds& ids, fields::FieldStore<Real>& store,
          const BackgroundTables<Real>& tables);

  void initialize_collectively() { forcing_.fill_halos(); }

  /// Takes `step_count` steps from the clock's time, and waits for the device. Throws
  /// run::InstabilityError.
  void advance_steps(const run::Clock& clock, int step_count);

private:
  Axis get_sweep_axis(int sweep_index) const;
  double compute_factor(const io::ForcingSource& source, int sweep_index) const;
  Real compute_dither(int sweep_index) const;
  exec::AxisRange make_axis_range(Axis axis, exec::BoundaryType periodic_type) const;
  std::array<StageWeights<Real>, stages_per_sweep> compute_stage_weights(Axis axis) const;
  SweepArguments<Real> make_arguments(int sweep_index, int round_count) const;
  void launch_sweep(Axis axis, SweepArguments<Real> sweep, int begin, int end);
  void sweep_dynamics(int sweep_index, int round_count);
  void sweep_tracers(int sweep_index);
  void check_for_fault() const;

  const Config& config_;
  const FieldIds& ids_;
  fields::FieldStore<Real>& store_;
  const BackgroundTables<Real>& tables_;
  const parallel::Context& context_;
  const exec::Layout& layout_;
  int dimension_count_;
  ForcingFields<Real> forcing_;
  exec::Buffer<std::uint64_t> fault_; ///< see `fault_cell_bits`
  run::Clock clock_;
  std::vector<Real*> exchanged_fields_;
};

} // namespace barocline::weather
