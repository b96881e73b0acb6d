// A model outside the source tree: heat conduction in soil, periodic in x and insulated in z.
// The engine provides the GPU, MPI, case files, output, restarts and the command line.

#include "kernels.hpp"

#include <barocline/cli/program.hpp>
#include <barocline/config/parameter_group.hpp>
#include <barocline/io/field_source.hpp>
#include <barocline/parallel/reduce.hpp>

#include <format>

namespace soil {
namespace {

using namespace barocline;

struct Config {
  int nx, nz;
  double lx, lz, diffusivity;
  io::FieldInput initial;
  io::Setting<std::optional<double>> dt;
  io::Setting<std::string> precision;
};

const io::ParameterGroup<Config> parameters{
    {&Config::nx, {.name = "grid.nx", .fallback = "64", .range = {1, 1e9}, .help = "Cells in x."}},
    {&Config::nz, {.name = "grid.nz", .fallback = "32", .range = {1, 1e9}, .help = "Cells in z."}},
    {&Config::lx,
     {.name = "domain.lx", .unit = "m", .fallback = "2", .range = io::positive, .help = "Length."}},
    {&Config::lz,
     {.name = "domain.lz", .unit = "m", .fallback = "1", .range = io::positive, .help = "Height."}},
    {&Config::diffusivity,
     {.name = "diffusivity",
      .unit = "m2/s",
      .fallback = "1e-6",
      .range = io::positive,
      .help = "Thermal diffusivity."}},
    {&Config::initial,
     {.name = "initial", .unit = "K", .required = true, .help = "Initial temperature."}},
    {&Config::dt, "time.dt"},
    {&Config::precision, "precision"}};

/// A validated case. It declares the fields and diagnostics, and allocates nothing.
struct SoilExperiment final : run::Experiment {
  explicit SoilExperiment(const Config& config)
      : grid{{config.nx, 1, config.nz}, {config.lx, 1, config.lz}}, initial(config.initial, grid),
        rate_x(config.diffusivity / std::pow(grid.spacing(Axis::x), 2)),
        rate_z(config.diffusivity / std::pow(grid.spacing(Axis::z), 2)),
        dt(config.dt->value_or(0.4 / (rate_x + rate_z))) {
    if (const double limit = 0.5 / (rate_x + rate_z); dt > limit)
      config.dt.reject(std::format("expected at most {:g} s for stability, got {:g}", limit, dt));
    if (*config.precision != "double") config.precision.reject("expected double, got single");
  }

  run::Description describe() const override {
    return {.grid = std::format("{} x {} cells", grid.cells.x, grid.cells.z),
            .splitting = {.cells = grid.cells, .periodic = {true, false, false}},
            .time_step_rule = "fixed"};
  }

  std::vector<io::Coordinate> coordinates(int stride) const override {
    return io::cell_centres(grid, stride);
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    temperature = registry.add_field(
        {.metadata = {"temperature", "K", "temperature", "soil_temperature", {"z", "x"}},
         .space = registry.add_volume({.halo_width = {1, 0, 1}}),
         .has_next_register = true,
         .output = fields::FieldOutput::by_default});
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    registry.add_group("totals")
        .add_scalar("mean", "K", "mean temperature")
        .add_scalar("warmest", "K", "maximum temperature");
  }

  double check(int thread_count) const override {
    std::vector<double> values;
    for (const Box& slab : numerics::slabs_of({{}, grid.cells}))
      initial.sample(slab, thread_count, values);
    return dt;
  }

  std::unique_ptr<run::Model> build(const parallel::Context& context) const override;

  numerics::BoxGrid grid;
  io::FieldSource initial;
  double rate_x, rate_z, dt; ///< diffusivity / spacing^2 in s-1, and the time step in s
  fields::FieldId temperature;
};

/// One rank's part of the state, on its device.
class SoilModel final : public run::Model {
public:
  SoilModel(const SoilExperiment& soil, const parallel::Context& context)
      : soil_(soil), context_(context), store_(soil.get_field_registry(), context) {}

  fields::AnyFieldStore& get_field_store() override { return store_; }

  void set_initial_state() override {
    store_.assign_field(soil_.temperature, [&](const Box& slab, std::vector<double>& values) {
      soil_.initial.sample(slab, context_.device.threads(), values);
    });
  }

  double time_step() override { return soil_.dt; }

  void advance(const run::Clock& clock, int step_count) override {
    for (int step = 0; step < step_count; ++step) {
      store_.fill_halos(std::array{soil_.temperature}, parallel::Corners::no);
      const auto field = store_.get_current(soil_.temperature);
      context_.device.run(Conduct{field.layout.cells, field.layout, field.origin,
                                  store_.get_next(soil_.temperature).origin,
                                  soil_.rate_x * clock.dt(), soil_.rate_z * clock.dt(),
                                  -field.start.z, soil_.grid.cells.z - 1 - field.start.z});
      store_.swap_registers(soil_.temperature);
    }
    context_.device.synchronise();
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    if (!sink.is_requested("totals")) return;
    const auto field = store_.get_current(soil_.temperature);
    const auto totals = parallel::reduce(context_, ComputeTotals{{}, field.layout, field.origin});
    sink.set_scalar("mean", totals.sums[0] / static_cast<double>(volume(soil_.grid.cells)));
    sink.set_scalar("warmest", totals.maxima[0]);
  }

private:
  const SoilExperiment& soil_;
  const parallel::Context& context_;
  fields::FieldStore<double> store_;
};

std::unique_ptr<run::Model> SoilExperiment::build(const parallel::Context& context) const {
  return std::make_unique<SoilModel>(*this, context);
}

std::unique_ptr<run::Experiment> make_experiment(const io::Case& settings) {
  return std::make_unique<SoilExperiment>(parameters.parse_config(settings));
}

} // namespace
} // namespace soil

int main(int argc, char** argv) {
  return barocline::cli::run_program(
      argc, argv, {{"soil", soil::parameters.make_schema(), soil::make_experiment}});
}
