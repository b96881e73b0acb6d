#include <barocline/models/weather/model.hpp>
#include <barocline/models/weather/weather.hpp>
#include <barocline/run/precision.hpp>
#include <barocline/run/schema.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::weather {
namespace {

std::string describe_grid(const numerics::BoxGrid& grid) {
  std::vector<int> counts;
  std::vector<double> spacings;
  for (const Axis axis : grid.get_axes()) {
    counts.push_back(grid.cells[axis]);
    spacings.push_back(grid.spacing(axis));
  }
  return fmt::format("{} cells of {:g} m", fmt::join(counts, " x "), fmt::join(spacings, " x "));
}

double find_max_signal_rate(const Config& config, const InitialState::Unknowns& means,
                            const exec::Box& slab) {
  const std::size_t level_size = means[0].size() / slab.cells.z;
  const exec::Triple<double> inverse_spacing = config.get_inverse_spacing();
  double max_rate = 0;
  for (int k = 0; k < slab.cells.z; ++k) {
    const Level<double> level =
        config.background.compute_level(config.grid.get_centre(Axis::z, slab.start.z + k));
    for (std::size_t n = k * level_size; n < (k + 1) * level_size; ++n) {
      const std::array state{means[0][n], means[1][n], means[2][n], means[3][n], means[4][n]};
      max_rate = std::max(max_rate, compute_signal_rate(state, level, inverse_spacing));
    }
  }
  return max_rate;
}

class WeatherExperiment final : public run::Experiment {
public:
  explicit WeatherExperiment(const io::Case& settings)
      : config_(make_parameter_group().parse_config(settings)),
        precision_(run::read_precision(settings)), rule_(config_) {}

  run::Description describe() const override {
    const auto is_periodic = [&](Axis axis) {
      return config_.boundary[axis] == Boundary::periodic;
    };
    return {.grid = describe_grid(config_.grid),
            .splitting = {config_.grid.cells,
                          {is_periodic(Axis::x), is_periodic(Axis::y), false},
                          get_halo_width(config_, 1)},
            .time_step_interval = rule_.is_fixed() ? 0 : TimeStepRule::update_interval,
            .time_step_rule = rule_.get_description(),
            .epoch = run::parse_start_date(config_.parameters.start_date)};
  }

  std::vector<io::Coordinate> coordinates(int stride) const override {
    return io::cell_centres(config_.grid, stride);
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    ids_ = weather::declare_fields(config_, registry);
    registry.reserve_device_bytes([this](const parallel::Decomposition& grid) {
      return run::in_precision(precision_, [&]<class Real>(Real) {
        return BackgroundTables<Real>::estimate_device_bytes(config_, grid);
      });
    });
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    weather::declare_diagnostics(config_, registry);
  }

  double check(int thread_count) const override {
    InitialState initial_state(config_);
    double max_rate = compute_jet_signal_rate(config_);
    std::vector<double> values;
    for (const exec::Box& slab : numerics::slabs_of({{}, config_.grid.cells})) {
      max_rate = std::max(
          max_rate,
          find_max_signal_rate(config_, initial_state.compute_unknowns(slab, thread_count), slab));
      config_.sample_sponge(slab, thread_count, values);
      for (const auto& [unknown, forcing] : config_.forcing)
        forcing.get_field().sample(slab, thread_count, values);
      for (const Tracer& tracer : config_.tracers) {
        initial_state.compute_tracer(tracer, slab, thread_count);
        tracer.source.get_field().sample(slab, thread_count, values);
      }
    }
    return rule_.compute_time_step(max_rate);
  }

  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return run::in_precision(precision_, [&]<class Real>(Real) -> std::unique_ptr<run::Model> {
      return std::make_unique<WeatherModel<Real>>(config_, ids_, get_field_registry(), context);
    });
  }

private:
  Config config_;
  run::Precision precision_;
  TimeStepRule rule_;
  FieldIds ids_;
};

} // namespace

run::ModelType model_type() {
  return {
      .name = "weather",
      .keys = make_parameter_group().make_schema(),
      .accept =
          [](const io::Case& settings) { return std::make_unique<WeatherExperiment>(settings); },
      .estimate_min_bytes =
          [](const io::Case& settings) {
            return 4 * sizeof(float) * run::count_grid_cells(settings);
          }};
}

} // namespace barocline::weather
