#pragma once

#include <barocline/models/ocean/circulation/circulation.hpp>
#include <barocline/models/ocean/sources/source_inputs.hpp>
#include <barocline/models/ocean/sources/source_term_list.hpp>

namespace barocline::ocean {

/// Advances the ecosystem of a simulation, and computes its diagnostics. Times are in s, and the
/// functions that take one are collective.
template <class Real> class Reactions {
public:
  /// Receives a diagnostic on the device: a value for each cell, or for each column if it is 2-D.
  using DiagnosticConsumer = std::function<void(const DiagnosticSpec&, Real* values)>;

  /// `setup` must have an ecosystem. `cells` are the owned cells, and `top_cells` their top level.
  /// The arguments must outlive this object.
  Reactions(const ModelSetup& setup, const DeviceMesh& device_mesh,
            const Circulation<Real>& circulation, TracerState<Real> state, Tracers<Real> auxiliary,
            const TracerBudget& budget, SourceInputs<Real>& inputs, const DeviceSubset& cells,
            const CellSubset& top_cells);

  /// Returns the number of per-cell device arrays that it allocates, without those of time means.
  static int count_fields(const ModelSetup& setup);

  /// Starts a model step of length `dt`, which may consist of several transport steps.
  void start_step(double dt);
  /// Applies the reactions and the sinking, or with `Coupling::ogstm` computes their increments.
  void advance_tracers(double start, double dt);
  /// Adds the increments of `Coupling::ogstm` to the tracers.
  void add_increments() const;
  /// Throws run::InstabilityError if the reaction model has reported a fault. Collective.
  void check_for_fault(int completed_step_count) const;

  /// The ecosystem must read `field`.
  TimeInterpolant<Real> interpolate_forcing(ForcingField field, double time) {
    return forcing_.at(std::to_underlying(field))->interpolate_to(time);
  }
  /// Returns the device array in which each later step leaves its mean of a diagnostic.
  Real* track_diagnostic(const std::string& name);
  /// Computes diagnostics from the current state. Their values are valid only during the call.
  void evaluate_diagnostics(const std::vector<std::string>& names, double time,
                            const DiagnosticConsumer& consume);

private:
  using Arguments = ReactionArguments<Real>;
  static constexpr int max_evaluated_count = 8; ///< diagnostics in one launch

  void add_tracer(int index, const TracerBudget& budget);
  /// Sets the rows of `arguments`, and the device arrays of the diagnostics with `indices`.
  void select_diagnostics(Arguments& arguments, std::span<const int> indices,
                          std::span<const exec::Buffer<Real>> buffers) const;
  void load_forcing(Arguments& arguments, double time);
  void launch_kernel(Arguments& arguments, double time, double dt);

  const ModelSetup& setup_;
  const EcosystemSpec& spec_;
  const DeviceMesh& device_mesh_;
  const Circulation<Real>& circulation_;
  ReactionLauncher<Real> launcher_;
  Arguments arguments_{};
  std::array<TimeDependentField<Real>*, forcing_field_count> forcing_{};
  std::vector<TimeDependentField<Real>*> inputs_;
  exec::Buffer<Real> increments_, transmission_;
  std::vector<int> tracked_indices_;
  std::vector<exec::Buffer<Real>> tracked_values_, evaluated_values_;
  exec::Buffer<std::uint64_t> fault_;
  double step_length_ = 0; ///< of the model step
};

} // namespace barocline::ocean
