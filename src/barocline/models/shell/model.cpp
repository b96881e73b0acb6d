#include <barocline/models/shell/model.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/models/shell/core_statistics.hpp>
#include <barocline/models/shell/diagnostics/diagnostics.hpp>
#include <barocline/models/shell/diagnostics/variables.hpp>
#include <barocline/models/shell/initial_state.hpp>
#include <barocline/models/shell/sphere_sampler.hpp>
#include <barocline/numerics/sampling.hpp>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

/// A physical variable that Python may edit: its diagnostic fields, and the unknowns that store it.
struct EditableVariable {
  std::vector<std::string> components;
  std::vector<Unknown> unknowns;
};

/// The velocity is first, because it is the only variable whose edit can be rejected.
std::vector<EditableVariable> list_editable_variables(const Config& config) {
  using enum UnknownKind;
  const EquationSet& unknowns = config.unknowns;
  std::vector<EditableVariable> variables{
      {{"u_r", "u_theta", "u_phi"},
       {unknowns.get_potential(poloidal_flow), unknowns.get_potential(toroidal_flow)}},
      {{get_scalar_name(config, 0)}, {unknowns.get_scalar(0)}}};
  if (config.reference_state.is_magnetic)
    variables.push_back(
        {{"b_r", "b_theta", "b_phi"},
         {unknowns.get_potential(poloidal_field), unknowns.get_potential(toroidal_field)}});
  for (int n = 1; n < unknowns.count_scalars(); ++n)
    variables.push_back({{unknowns.get_scalar(n).name}, {unknowns.get_scalar(n)}});
  return variables;
}

class ShellModel final : public run::Model {
public:
  ShellModel(const Config& config, const DiagnosticCatalog& catalog,
             const InitialCheckpoint* initial_checkpoint, const fields::FieldRegistry& registry,
             const FieldIds& field_ids, const parallel::Context& context)
      : config_(config), initial_checkpoint_(initial_checkpoint), store_(registry, context),
        state_(config, context), stepper_(state_), diagnostics_(catalog, state_, stepper_),
        checkpoint_fields_(state_, stepper_, steady_state_),

        base_stability_rate_(compute_base_stability_rate(config, state_.radial.get_solver())) {
    checkpoint_fields_.bind_fields(store_, field_ids);
  }

  fields::AnyFieldStore& get_field_store() override { return store_; }

  void initialize_collectively() override {
    stepper_.set_steady_forcing(steady_state_.emplace(state_));
    diagnostics_.initialize_collectively();
  }

  void set_initial_state() override {
    if (!steady_state_)
      throw std::logic_error("ShellModel: initialize_collectively was not called");
    const SteadyState& steady_state = *steady_state_;
    if (initial_checkpoint_ != nullptr) initial_checkpoint_->load_state(state_, steady_state);
    initialize_unknowns(state_, steady_state, [&](const Unknown& unknown) {
      return initial_checkpoint_ == nullptr || !initial_checkpoint_->contains(unknown);
    });
    if (starts_from_conduction(config_)) stepper_.balance_coupled_walls();
  }

  void update_derived_state(const run::Clock& clock) override {
    step_ = clock.get_step();
    stepper_.evaluate_forcing();
    check_finite(0);
  }

  double time_step() override {
    const double dt = compute_time_step(
        config_.time, std::hypot(base_stability_rate_, stepper_.get_stability_rate()),
        stepper_.history.steps[0]);
    // The second bound ends a run whose step would become too short to advance the clock.
    const double min_dt = std::max(config_.time.dt_min, 1e-12 / base_stability_rate_);
    if (dt < min_dt && !config_.time.dt)
      throw run::InstabilityError(0, fmt::format("time.dt_min: expected a stable time step >= "
                                                 "{:g}, got {:g}; the grid may be too coarse",
                                                 min_dt, dt));
    return dt;
  }

  void advance(const run::Clock& clock, int step_count) override {
    const int completed_count = stepper_.advance_steps(clock.dt(), step_count);
    step_ = clock.get_step() + completed_count;
    check_finite(completed_count);
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    sink.set_scalar("step", static_cast<double>(step_));
    diagnostics_.compute_diagnostics(sink);
    compute_core_statistics(stepper_.find_core(), sink);
  }

  std::vector<std::string> collect_remarks() override {
    if (!std::isfinite(stepper_.get_stability_rate())) return {};
    return diagnostics_.collect_remarks(diagnostics_.compute_spectral_statistics());
  }

  void apply_edits(const fields::FieldEdits& edits, const run::Clock& /*clock*/) override {
    try {
      for (const EditableVariable& variable : list_editable_variables(config_))
        apply_variable_edits(variable, edits);
    } catch (const InputError&) {
      stepper_.evaluate_forcing(); // restores the projection profiles, which statistics read
      throw;
    }
    stepper_.history.valid_count = 0;
    stepper_.evaluate_forcing();
    check_finite(0);
  }

private:
  /// Projects only the difference from the current state, so that unedited values stay bitwise
  /// identical.
  void apply_variable_edits(const EditableVariable& variable, const fields::FieldEdits& edits) {
    const auto is_edited = [&](const std::string& name) { return edits.contains(name); };
    if (std::ranges::none_of(variable.components, is_edited)) return;
    const std::size_t point_count = state_.context.grid.part().size();
    const exec::Buffer<double> grid(state_.context.device,
                                    variable.components.size() * point_count);
    const auto analyse_components = [&](bool with_edits) {
      for (std::size_t n = 0; const std::string& name : variable.components)
        numerics::gather(with_edits && is_edited(name)
                             ? std::get<numerics::FieldView<double>>(edits.at(name))
                             : diagnostics_.compute_field(name),
                         1, grid.data() + point_count * n++);
      return compute_harmonics(state_, grid.data(), variable.components.size());
    };
    std::vector<double> difference = analyse_components(true);
    std::ranges::transform(difference, analyse_components(false), difference.begin(),
                           std::minus<>{});
    add_to_state(state_, variable.unknowns, difference);
  }

  void check_finite(int completed_steps) const {
    if (!std::isfinite(stepper_.get_stability_rate()))
      throw run::InstabilityError(completed_steps,
                                  "the velocity or magnetic field is no longer finite; reduce "
                                  "time.cfl or time.dt, or increase grid.nr and grid.lmax");
  }

  const Config& config_;
  const InitialCheckpoint* initial_checkpoint_;
  fields::FieldStore<double> store_;
  SpectralState state_;
  TimeStepper stepper_;
  DiagnosticCalculator diagnostics_;
  std::optional<SteadyState> steady_state_; ///< set by `initialize_collectively`
  CheckpointFields checkpoint_fields_;
  std::int64_t step_ = 0;
  double base_stability_rate_;
};

} // namespace

FieldIds declare_model_fields(const Config& config, const DiagnosticCatalog& catalog,
                              fields::FieldRegistry& registry) {
  // The spherical transform reads and writes grids without padding.
  registry.add_volume({.make_layout = [](const fields::LayoutRequest& request) {
    return exec::Layout::make_dense(request.grid.part().cells);
  }});
  for (const EditableVariable& variable : list_editable_variables(config))
    for (const std::string& name : variable.components) registry.add_editable_diagnostic(name);
  registry.reserve_device_bytes([&config, &catalog](const parallel::Decomposition& grid) {
    // The initial condition and edits temporarily store the three components of a vector on the
    // grid.
    return estimate_max_bytes(config, grid,
                              [&](DegreeRange degrees) {
                                return SpectralState::estimate_device_bytes(config, grid, degrees) +
                                       TimeStepper::estimate_device_bytes(config, degrees) +
                                       catalog.estimate_device_bytes(grid, degrees);
                              }) +
           3.0 * grid.part().size() * sizeof(double);
  });
  return CheckpointFields::declare_fields(config, registry);
}

std::unique_ptr<run::Model> make_model(const Config& config, const DiagnosticCatalog& catalog,
                                       const InitialCheckpoint* initial_checkpoint,
                                       const fields::FieldRegistry& registry,
                                       const FieldIds& field_ids,
                                       const parallel::Context& context) {
  return std::make_unique<ShellModel>(config, catalog, initial_checkpoint, registry, field_ids,
                                      context);
}

double compute_time_step(const TimeParameters& time, double stability_rate, double previous_dt) {
  if (time.dt) return *time.dt;
  // The initial state underestimates later rates, and the extrapolation needs similar step lengths.
  constexpr double initial_fraction = 1.0 / 16, max_growth_factor = 1.2;
  const double stable_dt = time.cfl / stability_rate;
  return std::min(
      {time.dt_max.value_or(INFINITY), stable_dt,
       previous_dt > 0 ? max_growth_factor * previous_dt : initial_fraction * stable_dt});
}

} // namespace barocline::shell
