#include <barocline/models/les/model.hpp>

#include <barocline/models/les/diagnostics/statistics.hpp>
#include <barocline/models/les/dynamics/extremes_kernel.hpp>
#include <barocline/models/les/dynamics/time_step.hpp>
#include <barocline/models/les/dynamics/transport.hpp>
#include <barocline/models/les/pressure/pressure_solver.hpp>
#include <barocline/physics/field_kernels.hpp>

#include <fmt/format.h>

namespace barocline::les {
namespace {

template <class Real> class LesModel final : public run::Model, public DynamicalCore<Real> {
public:
  LesModel(const Setup& setup, const fields::FieldRegistry& registry,
           const parallel::Context& context)
      : setup_(setup), registry_(registry), flow_(setup, registry, context, *this),
        pressure_solver_(flow_), transport_(setup, flow_), statistics_(flow_),
        prognostic_ids_(registry.list_prognostic_fields(setup.volume)),
        prognostic_fields_(prognostic_ids_.size()) {
    for (const auto& definition : setup.processes)
      flow_.processes.push_back(definition->create_process(flow_));
  }

  fields::AnyFieldStore& get_field_store() override { return flow_.store; }

  void initialize_collectively() override {
    flow_.initial_profiles = compute_initial_profiles(setup_, flow_.context);
    flow_.set_reference_theta(flow_.initial_profiles.scalars.front());
    transport_.initialize_collectively();
    call_processes(&Process<Real>::initialize_collectively);
    step_limiter_ = std::make_unique<TimeStepLimiter>(setup_, flow_.initial_profiles,
                                                      transport_.get_source_ranges(0));
  }

  void set_initial_state() override {
    is_initial_state_ = true;
    for (int c = 0; c < 3; ++c) flow_.load_field(setup_.velocity[c], setup_.initial_wind[c], c);
    for (const std::size_t n : setup_.list_transported_scalars()) {
      const Scalar& scalar = setup_.scalars[n];
      flow_.load_field(scalar.field, scalar.initial, centred, scalar.offset);
    }
    call_processes(&Process<Real>::set_initial_state);
  }

  void update_derived_state(const run::Clock& clock) override {
    if (std::exchange(is_initial_state_, false)) {
      call_processes(&Process<Real>::finish_initial_state);
      remove_divergence();
    }
    flow_.fill_halos(std::array{flow_.get_current(setup_.pressure)}, 1);
    complete_state(clock.get_time(), 0);
  }

  double time_step() override { return step_limiter_->compute_time_step(flow_.extremes, time_); }

  void advance(const run::Clock& clock, int step_count) override {
    for (int n = 0; n < step_count; ++n) {
      const StepContext step{clock.get_step() + n, clock.get_time(n), clock.get_time(n + 1),
                             clock.dt()};
      take_step(step);
      complete_state(step.end_time, n + 1);
    }
  }

  void apply_edits(const fields::FieldEdits& edits, const run::Clock& clock) override {
    bool has_velocity_edit = false;
    for (const fields::FieldId id : prognostic_ids_) {
      const fields::FieldSpec& spec = registry_.get_fields()[id.index].spec;
      if (!edits.contains(spec.edit_name.empty() ? spec.metadata.name : spec.edit_name)) continue;
      // The index past the three components is `centred`.
      const auto component =
          static_cast<int>(std::ranges::find(setup_.velocity, id.index, &fields::FieldId::index) -
                           setup_.velocity.begin());
      has_velocity_edit = has_velocity_edit || component != centred;
      flow_.context.device.run(
          ZeroSolidPoints<Real>{flow_.make_mesh_kernel(), component, flow_.get_current(id)});
    }
    if (has_velocity_edit) remove_divergence();
    update_derived_state(clock);
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    flow_.deferred_halos.exchange_rows();
    call_processes(&Process<Real>::compute_diagnostics, sink);
    statistics_.compute_diagnostics(sink);
    sink.set_scalar("divergence_before", pressure_solver_.get_statistics().divergence_before);
    sink.set_scalar("pressure_iterations", pressure_solver_.get_statistics().iteration_count);
  }

  void project_velocity(const Velocity<Real>& velocity, double duration) override {
    pressure_solver_.project_velocity(velocity, duration);
  }
  void apply_pressure_gradient(const Velocity<Real>& velocity, const Real* pressure,
                               double duration, std::array<double, 2> wind) override {
    pressure_solver_.apply_pressure_gradient(velocity, pressure, duration, wind);
  }
  double compute_perturbation_energy() override {
    return statistics_.compute_perturbation_energy();
  }

private:
  template <class Hook, class... Arguments>
  void call_processes(Hook hook, Arguments&&... arguments) {
    for (const auto& process : flow_.processes) std::invoke(hook, *process, arguments...);
  }

  /// The derived fields must be up to date. process_list.cpp has the order of the processes.
  void take_step(const StepContext& step) {
    transport_.update_lower_bounds(step);
    for (std::size_t n = 0; n < runge_kutta_stages.size(); ++n) {
      const StageContext<Real> stage = make_stage(step, n);
      if (n == 0) call_processes(&Process<Real>::begin_step, stage);
      else update_derived_fields(stage.input_time, StateKind::intermediate);
      transport_.advance_stage(stage);
      call_processes(&Process<Real>::add_tendencies, stage);
      transport_.swap_registers();
      call_processes(&Process<Real>::end_stage, stage);
      project_velocity(flow_.get_velocity(), runge_kutta_stages.at(n).b * step.dt);
    }
    call_processes(&Process<Real>::apply_split_update, step);
    call_processes(&Process<Real>::constrain_velocity);
  }

  StageContext<Real> make_stage(const StepContext& step, std::size_t index) const {
    const auto& [a, b, stage_time, weight, intervals] = runge_kutta_stages.at(index);
    const std::array<StepFraction, 2> instant{{{stage_time, stage_time}}};
    return {step,
            index,
            {step.time, step.dt, setup_.averages_input ? intervals : instant},
            {Real(index > 0 ? a * b / runge_kutta_stages.at(index - 1).b : 0), Real(b * step.dt),
             Real(exec::compute_dither(step.index, static_cast<int>(index)))}};
  }

  void update_derived_fields(const InputTime& time, StateKind kind) {
    std::ranges::transform(prognostic_ids_, prognostic_fields_.begin(),
                           [&](fields::FieldId id) { return flow_.get_current(id); });
    flow_.deferred_halos.discard_rows();
    flow_.fill_halos_lazily(prognostic_fields_, halo_width, 1);
    call_processes(&Process<Real>::update_derived_fields, time, kind);
  }

  void remove_divergence() {
    // A uniform wind that meets obstacles has far more divergence than a step creates.
    for (int pass = 0; pass < (setup_.obstacles.has_obstacles() ? 2 : 1); ++pass) {
      project_velocity(flow_.get_velocity(), 1);
      call_processes(&Process<Real>::constrain_velocity);
      flow_.clear_levels(flow_.get_current(setup_.pressure), setup_.grid.cells.z);
    }
  }

  /// Updates all quantities that derive from the state at `time`. Throws InstabilityError.
  void complete_state(double time, int completed_steps) {
    time_ = time;
    if (*setup_.config.reference == ReferenceProfile::mean)
      flow_.set_reference_theta(
          flow_.compute_mean_profile(flow_.get_current(setup_.scalars.front().field)));
    update_derived_fields({time}, StateKind::complete);
    pressure_solver_.update_pressure_halo();
    update_level_extremes();
    const double rate =
        std::ranges::max(flow_.extremes, {}, &LevelExtremes::transport_rate).transport_rate;
    if (!std::isfinite(rate))
      throw run::InstabilityError(completed_steps, "the wind is not finite");
    if (rate * setup_.config.max_dt > 1e10)
      throw run::InstabilityError(
          completed_steps,
          fmt::format("the stable time step is {:g} s, less than 1e-10 of time.dt_max", 1 / rate));
  }

  void update_level_extremes() {
    using Kernel = FindLevelExtremes<Real>;
    const SubgridMixing& mixing = setup_.mixing;
    const auto levels =
        flow_.level_sums.reduce_by_level(Kernel{{{}, flow_.make_mesh_kernel()},
                                                flow_.get_velocity(),
                                                flow_.get_current(mixing.viscosity),
                                                flow_.get_current(mixing.diffusivity),
                                                Real(mixing.tke_diffusivity_factor),
                                                Real(mixing.diffusivity_factor),
                                                flow_.get_buoyancy_theta(),
                                                flow_.get_current(mixing.tke_source),
                                                setup_.obstacles.get_level_count()});
    flow_.extremes.clear();
    for (const auto& [sums, maxima] : levels)
      flow_.extremes.push_back({maxima[Kernel::transport_rate],
                                maxima[Kernel::speed],
                                {-maxima[Kernel::negated_theta], maxima[Kernel::theta]},
                                std::max(0.0, maxima[Kernel::tke_source])});
  }

  const Setup& setup_;
  const fields::FieldRegistry& registry_;
  FlowState<Real> flow_;
  PressureSolver<Real> pressure_solver_;
  Transport<Real> transport_;
  StatisticsCalculator<Real> statistics_;
  std::vector<fields::FieldId> prognostic_ids_;
  std::vector<Real*> prognostic_fields_; ///< their current registers
  std::unique_ptr<TimeStepLimiter> step_limiter_;
  bool is_initial_state_ = false;
  double time_ = 0; ///< of the latest complete state, in s
};

} // namespace

std::unique_ptr<run::Model> make_model(const Setup& setup, const fields::FieldRegistry& registry,
                                       const parallel::Context& context, run::Precision precision) {
  return run::in_precision(precision, [&]<class Real>(Real) -> std::unique_ptr<run::Model> {
    return std::make_unique<LesModel<Real>>(setup, registry, context);
  });
}

} // namespace barocline::les
