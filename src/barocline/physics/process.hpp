#pragma once
// The interface of a physical process. docs/how-to/add-a-process.md describes how to add one.
//
// A process has three parts. Its `ProcessType` declares keys. Its `ProcessDefinition` is the
// validated configuration, which declares fields, diagnostics and step limits on the host. Its
// `Process` runs on one rank, in the run's precision. Virtual calls happen on the host, a few times
// in each stage; kernels are templates.

#include <barocline/physics/flow_state.hpp>
#include <barocline/physics/stage_weights.hpp>

namespace barocline::physics {

struct StepContext {
  std::int64_t index;    ///< the number of completed steps
  double time, end_time; ///< s
  double dt;             ///< s
};

/// One stage of the Runge-Kutta scheme.
template <class Real> struct StageContext {
  StepContext step;
  std::size_t index;    ///< from 0 to 2
  InputTime input_time; ///< at which the stage evaluates time-dependent input
  StageWeights<Real> weights;

  bool is_last() const { return index + 1 == runge_kutta_stages.size(); }

  /// The bound `value` on the partial sum before this stage, or after it if `is_complete`.
  LowerBound<Real> make_lower_bound(double value, bool is_complete) const {
    // The latest stage weights its tendency by b in the state, and by `weight` in the partial sum.
    const std::size_t completed_count = index + (is_complete ? 1 : 0);
    double older_fraction = 0;
    if (completed_count > 0) {
      const RungeKuttaStage& latest = runge_kutta_stages.at(completed_count - 1);
      older_fraction = 1 - latest.weight / latest.b;
    }
    return {Real(value), Real(older_fraction),
            Real(1 / (runge_kutta_stages.at(index).weight * step.dt))};
  }
};

/// The state for which derived fields are updated.
enum class StateKind : std::uint8_t {
  complete,    ///< the initial state, or the state after a step, a restart or an edit
  intermediate ///< the state before the second or third stage
};

/// One rank's part of a process. All ranks call each function, for the processes in list order, and
/// only the constructor and `set_initial_state` must not communicate.
template <class Real> class Process {
public:
  virtual ~Process() = default;

  /// The part of the construction that communicates. `FlowState::initial_profiles` is set.
  virtual void initialize_collectively() {}
  /// Sets the process's checkpointed fields. It is not called on a restart.
  virtual void set_initial_state() {}
  /// May change the initial velocity, before its projection. It is not called on a restart.
  virtual void finish_initial_state() {}

  /// False if `update_derived_fields` and `begin_step` read at most one halo cell of the prognostic
  /// fields and none of the eddy coefficients. If it is false for all processes, the exchange of
  /// the other halo cells overlaps with the next stage.
  virtual bool needs_complete_halos() const { return true; }

  /// Computes fields that are functions of the current state, such as the eddy viscosity. The
  /// halos of the prognostic fields are filled.
  virtual void update_derived_fields(const InputTime& /*time*/, StateKind /*kind*/) {}
  /// Called before the first stage, when the length of the step is known.
  virtual void begin_step(const StageContext<Real>& /*first_stage*/) {}
  /// Adds tendencies to the next registers with `stage.weights.add_tendency`, and leaves the
  /// current registers unchanged. Points that are not open must remain 0.
  virtual void add_tendencies(const StageContext<Real>& /*stage*/) {}
  /// Called when the current registers contain the stage's result, before its projection. A change
  /// to them is valid only in the last stage, since the next stage would repeat it as a tendency.
  virtual void end_stage(const StageContext<Real>& /*stage*/) {}
  /// Updates the current registers once after each step: adjustments, clipping and surface budgets.
  /// Halos are not filled, and the velocity must remain divergence-free.
  virtual void apply_split_update(const StepContext& /*step*/) {}
  /// Adds a divergence-free correction to the velocity: after the split updates, and after the
  /// projection of an initial or edited state.
  virtual void constrain_velocity() {}

  /// Computes the requested groups of `ProcessDefinition::declare_diagnostics`.
  virtual void compute_diagnostics(diagnostics::DiagnosticSink& /*sink*/) {}
};

/// The validated configuration of a process. It allocates no device memory and does not
/// communicate.
class ProcessDefinition {
public:
  virtual ~ProcessDefinition() = default;

  /// Called once, when `FlowSetup` has its spaces, the velocity, the pressure and theta.
  virtual void declare_fields(fields::FieldRegistry& /*registry*/) {}
  virtual void declare_diagnostics(diagnostics::DiagnosticRegistry& /*registry*/) const {}

  /// A rate in s-1 that limits the step and does not depend on it; 0 for no limit. `state` has one
  /// entry for each level.
  virtual double compute_stability_rate(std::span<const LevelExtremes> /*state*/) const {
    return 0;
  }
  /// Includes the rates that grow with the step, such as those of a flow that starts from rest.
  virtual void add_forcing_rates(StepEstimate& /*estimate*/) const {}

  /// The definition and `flow` outlive the process.
  virtual std::unique_ptr<Process<float>> create_process(FlowState<float>& flow) const = 0;
  virtual std::unique_ptr<Process<double>> create_process(FlowState<double>& flow) const = 0;
};

/// Implements `create_process` as `Implementation<Real>(const Definition&, FlowState<Real>&)`.
template <class Definition, template <class> class Implementation>
class ProcessDefinitionBase : public ProcessDefinition {
public:
  std::unique_ptr<Process<float>> create_process(FlowState<float>& flow) const final {
    return std::make_unique<Implementation<float>>(static_cast<const Definition&>(*this), flow);
  }
  std::unique_ptr<Process<double>> create_process(FlowState<double>& flow) const final {
    return std::make_unique<Implementation<double>>(static_cast<const Definition&>(*this), flow);
  }

private:
  ProcessDefinitionBase() = default;
  friend Definition;
};

/// An entry of a model's process list.
struct ProcessType {
  io::Schema keys;
  /// Parses and validates the keys; returns null if the case does not use the process. It may add
  /// scalars to `setup`, which outlives the definition. Throws InputError.
  std::function<std::unique_ptr<ProcessDefinition>(const io::Case& settings, FlowSetup& setup)>
      define_process;
};

/// The type of a process that is always active, and has `Definition(const io::Case&, FlowSetup&)`.
template <class Definition> ProcessType make_process_type(io::Schema keys) {
  return {std::move(keys), [](const io::Case& settings, FlowSetup& setup) {
            return std::make_unique<Definition>(settings, setup);
          }};
}

} // namespace barocline::physics
