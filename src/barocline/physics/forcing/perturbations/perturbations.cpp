#include <barocline/physics/forcing/perturbations/perturbations.hpp>

#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/grid/vertical_coordinate.hpp>
#include <barocline/physics/forcing/perturbations/noise_kernels.hpp>

#include <fmt/format.h>

namespace barocline::physics {
namespace {

struct NoiseConfig {
  std::int64_t seed;
  io::Setting<std::optional<double>> wind, theta;    ///< amplitudes, in m s-1 and K
  io::Setting<double> bottom;                        ///< m
  io::Setting<std::optional<double>> top, theta_top; ///< m
  io::Setting<std::optional<double>> interval;       ///< s
  io::Setting<double> energy_limit;                  ///< m2 s-2
};

io::ParameterGroup<NoiseConfig> make_noise_parameters() {
  using C = NoiseConfig;
  return {
      {&C::seed,
       {.name = "noise.seed",
        .fallback = "1",
        .range = {0, 4294967295},
        .help = "Seed of the random perturbations. Runs that differ only in the seed are members "
                "of an ensemble."}},
      {&C::wind,
       {.name = "noise.wind",
        .unit = "m s-1",
        .range = io::non_negative,
        .format_1_value = "0",
        .help = "Amplitude of the random perturbations of u and v that trigger turbulence, before "
                "they are smoothed twice. If neither this nor noise.theta is set, a heated or "
                "unstable case uses 0.005 sqrt(g dz)."}},
      {&C::bottom,
       {.name = "noise.bottom",
        .unit = "m",
        .fallback = "0",
        .range = io::non_negative,
        .help = "Minimum height at which noise.wind perturbs the wind."}},
      {&C::top,
       {.name = "noise.top",
        .unit = "m",
        .range = io::positive,
        .help = "Maximum height at which noise.wind perturbs the wind; by default domain.lz / 3."}},
      {&C::interval,
       {.name = "noise.interval",
        .type = io::Type::duration,
        .unit = "s",
        .range = io::positive,
        .help = "Time between repetitions of the wind perturbations noise.wind; by default only "
                "the initial state is perturbed."}},
      {&C::energy_limit,
       {.name = "noise.energy_limit",
        .unit = "m2 s-2",
        .fallback = "0.01",
        .range = io::positive,
        .help = "Resolved turbulent kinetic energy, averaged over the domain, above which the wind "
                "perturbations are not repeated at noise.interval."}},
      {&C::theta,
       {.name = "noise.theta",
        .unit = "K",
        .range = io::non_negative,
        .format_1_value = "0",
        .help = "Amplitude of the random perturbations of the initial potential temperature that "
                "trigger turbulence."}},
      {&C::theta_top,
       {.name = "noise.theta_top",
        .unit = "m",
        .range = io::positive,
        .help = "Maximum height at which noise.theta perturbs the potential temperature; by "
                "default domain.lz / 3."}}};
}

struct Noise {
  double amplitude; ///< in the unit of the field
  exec::LevelRange levels;
};

/// Empty unless `amplitude` is positive. Throws InputError if no level is in the height range.
std::optional<Noise> make_noise(const numerics::BoxGrid& grid, std::optional<double> amplitude,
                                double bottom, const io::Setting<std::optional<double>>& top) {
  if (!amplitude || *amplitude == 0) return {};
  const double top_height = top->value_or(grid.size.z / 3);
  const exec::LevelRange levels = numerics::find_levels_between(grid, bottom, top_height);
  if (levels.count() <= 0)
    top.reject(
        fmt::format("expected a height range that contains a cell centre, got {:g} to {:g} m",
                    bottom, top_height));
  return Noise{*amplitude, levels};
}

/// Whether the forcing or the initial state can make the stratification unstable.
bool can_convect(const FlowSetup& setup, std::span<const LevelExtremes> state) {
  if (setup.is_neutral) return false;
  const Scalar& theta = setup.scalars.front();
  const auto is_unstable = [](const LevelExtremes& below, const LevelExtremes& above) {
    return !below.theta.empty() && !above.theta.empty() && below.theta.min > above.theta.max;
  };
  if (std::ranges::adjacent_find(state, is_unstable) != state.end()) return true;
  if (theta.obstacle_flux || !theta.surface_offsets.empty() ||
      std::ranges::any_of(exec::all_axes,
                          [&](Axis axis) { return theta.source.get_field().varies_along(axis); }))
    return true;
  if (const auto& surface_value = *theta.config.surface_value)
    return surface_value->uses_variable("t") ||
           theta.compute_surface_value({}) > state.front().theta.min;
  return theta.has_unsteady_flux() || theta.get_floor_flux_range().max > 0;
}

/// Whether initial expressions vary along both horizontal axes. Files are assumed to be uniform.
bool has_initial_perturbations(const FlowSetup& setup) {
  const auto is_perturbed_along = [&](Axis axis) {
    const auto is_perturbed = [&](const io::FieldSource& source) {
      return !source.is_file() && source.varies_along(axis);
    };
    return setup.grid.cells[axis] == 1 || is_perturbed(setup.scalars.front().initial) ||
           std::ranges::any_of(setup.initial_wind, is_perturbed);
  };
  return is_perturbed_along(Axis::x) && is_perturbed_along(Axis::y);
}

template <class Real> class Perturbations;

struct PerturbationsDefinition final
    : ProcessDefinitionBase<PerturbationsDefinition, Perturbations> {
  PerturbationsDefinition(const io::Case& settings, const FlowSetup& setup)
      : config(make_noise_parameters().parse_config(settings)) {
    const bool perturbs_wind = *config.wind > 0;
    const bool perturbs_theta = *config.theta > 0;
    config.bottom.require_default_unless(perturbs_wind, "without noise.wind");
    config.top.require_default_unless(perturbs_wind, "without noise.wind");
    config.interval.require_default_unless(perturbs_wind, "without noise.wind");
    config.energy_limit.require_default_unless(config.interval->has_value(),
                                               "without noise.interval");
    config.theta_top.require_default_unless(perturbs_theta, "without noise.theta");
    config.theta.require_default_unless(!setup.is_neutral || !perturbs_theta, "in a neutral flow");
    wind_noise = make_noise(setup.grid, config.wind, config.bottom, config.top);
    theta_noise = make_noise(setup.grid, config.theta, 0, config.theta_top);
  }

  NoiseConfig config;
  std::optional<Noise> wind_noise, theta_noise;
};

template <class Real> class Perturbations final : public Process<Real> {
public:
  Perturbations(const PerturbationsDefinition& definition, FlowState<Real>& flow)
      : definition_(definition), flow_(flow) {}

  bool needs_complete_halos() const override { return false; }

  void set_initial_state() override {
    if (definition_.theta_noise)
      add_noise(flow_.get_current(flow_.setup.scalars.front().field), *definition_.theta_noise,
                centred, 0);
  }

  void finish_initial_state() override {
    if (definition_.wind_noise) add_velocity_perturbations(*definition_.wind_noise, 0);
  }

  void begin_step(const StageContext<Real>& first_stage) override {
    step_noise_ = choose_noise(first_stage.step);
  }

  void end_stage(const StageContext<Real>& stage) override {
    if (step_noise_ && stage.is_last())
      add_velocity_perturbations(*step_noise_, stage.step.index + 1);
  }

private:
  /// The wind perturbations for the end of `step`.
  std::optional<Noise> choose_noise(const StepContext& step) {
    const NoiseConfig& config = definition_.config;
    const FlowSetup& setup = flow_.setup;
    if (const std::optional<double> interval = config.interval;
        interval && std::floor(step.end_time / *interval) > std::floor(step.time / *interval) &&
        flow_.core.compute_perturbation_energy() < *config.energy_limit)
      return definition_.wind_noise;
    // A horizontally uniform state would remain at rest however unstable it became. The default
    // perturbations follow the first step, so that the initial record equals the case's input.
    if (step.index != 0 || *config.wind || *config.theta || !can_convect(setup, flow_.extremes) ||
        has_initial_perturbations(setup))
      return {};
    // About the velocity that an excess of 0.004 K generates over one level.
    return Noise{0.005 * std::sqrt(gravity * setup.grid.get_thickness(0)), {0, setup.grid.cells.z}};
  }

  void add_noise(Real* field, const Noise& noise, int stream, std::int64_t step_index) {
    const parallel::Context& context = flow_.context;
    const Index3 cells = flow_.layout.cells;
    context.device.run(AddNoise<Real>{{cells.x, cells.y, noise.levels.count()},
                                      noise.levels.begin,
                                      flow_.layout,
                                      context.grid.part().start,
                                      context.grid.get_global_shape(),
                                      field,
                                      Real(noise.amplitude),
                                      static_cast<std::uint32_t>(definition_.config.seed),
                                      static_cast<std::uint32_t>(stream),
                                      step_index});
  }

  /// The result is not divergence-free.
  void add_velocity_perturbations(const Noise& noise, std::int64_t step_index) {
    const auto add_smoothed = [&](Real* source, Real* target) {
      flow_.fill_halos(std::array{source}, 1);
      flow_.context.device.run(AddSmoothed<Real>{flow_.make_mesh_kernel(), source, target});
    };
    Real* white_noise = flow_.get_idle_registers()[0];
    Real* smoothed_noise = flow_.get_idle_registers()[1];
    for (int c = 0; c < 2; ++c) {
      for (Real* field : {white_noise, smoothed_noise})
        flow_.clear_levels(field, flow_.layout.cells.z);
      add_noise(white_noise, noise, c, step_index);
      add_smoothed(white_noise, smoothed_noise);
      add_smoothed(smoothed_noise, flow_.get_velocity()[c]);
    }
    // With a duration of 0, this only resets the velocity on walls.
    flow_.core.apply_pressure_gradient(flow_.get_velocity(),
                                       flow_.get_current(flow_.setup.pressure), 0, {});
  }

  const PerturbationsDefinition& definition_;
  FlowState<Real>& flow_;
  std::optional<Noise> step_noise_;
};

} // namespace

ProcessType make_perturbations_type() {
  return make_process_type<PerturbationsDefinition>(make_noise_parameters().make_schema());
}

} // namespace barocline::physics
