#include <barocline/models/shell/shell.hpp>

#include <barocline/models/shell/core_statistics.hpp>
#include <barocline/models/shell/diagnostics/benchmark.hpp>
#include <barocline/models/shell/initial_state.hpp>
#include <barocline/models/shell/model.hpp>
#include <barocline/models/shell/rayleigh/convert.hpp>
#include <barocline/models/shell/rayleigh/export.hpp>
#include <barocline/models/shell/rayleigh/input_files.hpp>
#include <barocline/models/shell/reference_state/steady_state.hpp>
#include <barocline/models/shell/schema.hpp>
#include <barocline/run/unsupported_features.hpp>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

class ShellExperiment final : public run::Experiment {
public:
  explicit ShellExperiment(const io::Case& settings)
      : config_(parse_parameters(settings)), catalog_(config_, settings),
        notes_(run::list_unsupported_feature_notes(settings, "rayleigh")) {
    check_benchmark(config_);
    if (config_.conversion_notes) notes_.push_back(*config_.conversion_notes);
    notes_.append_range(config_.list_inactive_key_notes());
    config_.harmonic_inputs = rayleigh::open_input_files(settings, config_, notes_);
    if (config_.initial.checkpoint.value) {
      initial_checkpoint_ = std::make_unique<InitialCheckpoint>(config_);
      notes_.push_back(initial_checkpoint_->format_summary());
    }
  }

  run::Description describe() const override {
    const numerics::Sphere& sphere = config_.sphere;
    const bool has_fixed_dt = config_.time.dt.has_value();
    run::Description description{
        .grid = fmt::format("{} radii, lmax {}, on {} x {} points{}", config_.nr, sphere.degree,
                            sphere.latitude_count, sphere.longitude_count,
                            sphere.symmetry > 1
                                ? fmt::format(" of a sector that repeats {} times", sphere.symmetry)
                                : ""),
        .splitting = make_splitting(config_),
        .time_step_interval = has_fixed_dt ? 0 : 1,
        .time_step_rule = has_fixed_dt
                              ? "fixed by time.dt"
                              : fmt::format("adaptive at time.cfl = {:g}", config_.time.cfl),
        .notes = notes_,
        .rate_unit = "steps/s"};
    description.updates_per_cell = 1 / description.count_cells();
    if (!config_.reference_state.is_cgs) description.epoch = {"", ""};
    if (config_.harmonic_inputs.start_time)
      description.start_time = *config_.harmonic_inputs.start_time;
    if (initial_checkpoint_) description.start_time = initial_checkpoint_->get_time();
    return description;
  }

  std::vector<io::Coordinate> coordinates(int stride) const override {
    return catalog_.list_coordinates(stride);
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    field_ids_ = declare_model_fields(config_, catalog_, registry);
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    catalog_.declare_diagnostics(registry);
    declare_core_statistics(config_, registry);
  }

  /// Counts the eigenfunctions, and the temporary coefficient arrays of the initial condition.
  double estimate_host_bytes(const parallel::Decomposition& grid) const override {
    return estimate_max_bytes(config_, grid, [&](DegreeRange degrees) {
      return ((config_.unknowns.size() + 2.0) * degrees.size() * config_.count_series_terms() +
              10.0 * degrees.mode_count) *
             config_.get_coefficient_pitch() * sizeof(double);
    });
  }

  /// Returns the time step of the fluid at rest.
  double check(int thread_count) const override {
    check_initial_state(config_, thread_count);
    return compute_time_step(config_.time,
                             compute_base_stability_rate(config_, RadialSolver(config_)), 0);
  }

  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return make_model(config_, catalog_, initial_checkpoint_.get(), get_field_registry(),
                      field_ids_, context);
  }

private:
  Config config_;
  DiagnosticCatalog catalog_;
  std::vector<std::string> notes_;
  std::unique_ptr<InitialCheckpoint> initial_checkpoint_;
  FieldIds field_ids_;
};

std::unique_ptr<run::Experiment> make_experiment(const io::Case& settings) {
  std::unique_ptr<run::Experiment> experiment;
  run::require_dropped(settings, "rayleigh", "and with Rayleigh's defaults in its place",
                       [&] { experiment = std::make_unique<ShellExperiment>(settings); });
  return experiment;
}

/// A lower bound on the device memory: the coefficients and one forcing array of three unknowns.
double estimate_coefficient_bytes(const io::Case& settings) {
  const GridParameters grid = parse_grid_parameters(settings);
  return 6.0 * sizeof(double) * *grid.nr * std::pow(grid.lmax, 2) / grid.symmetry;
}

} // namespace

run::ModelType make_model_type() {
  return {.name = "shell",
          .keys = make_schema(),
          .accept = make_experiment,
          .convert = rayleigh::convert_main_input,
          .estimate_min_bytes = estimate_coefficient_bytes,
          .export_files = rayleigh::export_output};
}

} // namespace barocline::shell
