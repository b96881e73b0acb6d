#include <barocline/models/les/les.hpp>

#include <barocline/models/les/diagnostics/variables.hpp>
#include <barocline/models/les/dynamics/time_step.hpp>
#include <barocline/models/les/model.hpp>
#include <barocline/models/les/palm/convert.hpp>
#include <barocline/models/les/process_list.hpp>
#include <barocline/numerics/poisson/poisson.hpp>
#include <barocline/run/schema.hpp>
#include <barocline/run/start_date.hpp>
#include <barocline/run/unsupported_features.hpp>

#include <fmt/format.h>

namespace barocline::les {
namespace {

std::string describe_cells(const Setup& setup) {
  const numerics::BoxGrid& grid = setup.grid;
  std::vector<double> thickness(grid.cells.z);
  for (int k = 0; k < grid.cells.z; ++k) thickness[k] = grid.get_thickness(k);
  const auto [min_thickness, max_thickness] = std::ranges::minmax(thickness);
  return fmt::format(
      "{} x {} x {} cells of {:g} x {:g} x {} m{}", grid.cells.x, grid.cells.y, grid.cells.z,
      grid.spacing(Axis::x), grid.spacing(Axis::y),
      max_thickness > min_thickness * 1.001
          ? fmt::format("{:.4g} to {:.4g}", min_thickness, max_thickness)
          : fmt::format("{:g}", min_thickness),
      setup.obstacles.has_obstacles()
          ? fmt::format(", with obstacles in {} levels", setup.obstacles.get_level_count())
          : "");
}

class LesExperiment final : public run::Experiment {
public:
  LesExperiment(const io::Case& settings, const std::vector<ProcessType>& process_types)
      : setup_(settings, process_types), precision_(run::read_precision(settings)),
        epoch_(run::parse_start_date(setup_.config.start_date)),
        notes_(run::list_unsupported_feature_notes(settings, "palm")) {
    if (setup_.obstacles.get_filled_cell_count() > 0)
      notes_.push_back(fmt::format("obstacles.fill_holes made {} cells solid",
                                   setup_.obstacles.get_filled_cell_count()));
  }

  run::Description describe() const override {
    const bool is_fixed = setup_.config.fixed_dt.has_value();
    return {.grid = describe_cells(setup_),
            // Only a split of x needs transposes in the pressure solver.
            .splitting = {setup_.grid.cells, {true, true, false}, halo_width, {1, 0, HUGE_VAL}},
            .time_step_interval = is_fixed ? 0 : 1,
            .time_step_rule = is_fixed ? "fixed by time.dt, in place of time.cfl"
                                       : fmt::format("following the flow at Courant number {:g}",
                                                     setup_.config.courant_number),
            .notes = notes_,
            .epoch = epoch_};
  }

  std::vector<io::Coordinate> coordinates(int stride) const override {
    return make_staggered_coordinates(setup_.grid, stride);
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    setup_.declare_fields(registry);
    registry.reserve_device_bytes([this, &registry](const parallel::Decomposition& grid) {
      return run::in_precision(precision_, [&]<class Real>(Real) {
        const exec::Layout layout = registry.make_layout(setup_.volume, {grid, sizeof(Real), true});
        const auto flag_bytes = static_cast<double>(layout.size() * sizeof(std::uint32_t));
        return flag_bytes + numerics::Poisson<Real>::estimate_device_bytes(grid, layout) +
               DeferredHalos<Real>::estimate_device_bytes(
                   grid, layout, FlowState<Real>::count_deferred_rows(setup_, registry));
      });
    });
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    declare_flow_diagnostics(setup_, registry);
  }

  /// The step is that of the initial fields, without perturbations, projection and subgrid mixing.
  double check(int thread_count) const override {
    const numerics::BoxGrid& grid = setup_.grid;
    const Scalar& theta = setup_.scalars.front();
    std::vector<LevelExtremes> state(grid.cells.z);
    std::vector<ValueRange> heating(grid.cells.z);
    InitialProfiles initial;
    initial.scalars.resize(1);
    std::vector<double> values;
    for (const exec::Box& level : numerics::slabs_of({{}, grid.cells}, 1)) {
      const auto find_range = [&](const io::FieldSource& source, int component = centred) {
        setup_.sample_fluid(source, level, component, thread_count, values);
        ValueRange range;
        range.include_values(values);
        return range;
      };
      const int k = level.start.z;
      const std::array width{grid.spacing(Axis::x), grid.spacing(Axis::y),
                             grid.get_centre_distance(k)};
      for (int c = 0; c < 3; ++c) {
        const ValueRange wind = find_range(setup_.initial_wind[c], c);
        const double speed = wind.compute_max_distance(0);
        state[k].transport_rate = std::max(state[k].transport_rate, speed / width[c]);
        if (c == vertical) continue;
        state[k].max_speed += speed;
        initial.wind[c].push_back(wind.get_midpoint().value_or(0));
      }
      const ValueRange range = find_range(theta.initial);
      state[k].theta = {range.min - theta.offset, range.max - theta.offset};
      initial.scalars.front().push_back(state[k].theta.get_midpoint().value_or(0));
      heating[k] = find_range(theta.source.get_field());
      for (const Scalar& scalar : std::span(setup_.scalars).subspan(1)) {
        find_range(scalar.initial);
        find_range(scalar.source.get_field());
      }
    }
    return TimeStepLimiter(setup_, initial, heating).compute_time_step(state, 0);
  }

  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return make_model(setup_, get_field_registry(), context, precision_);
  }

private:
  Setup setup_;
  run::Precision precision_;
  io::Epoch epoch_;
  std::vector<std::string> notes_;
};

double estimate_min_bytes(const io::Case& settings) {
  constexpr int min_field_count = 8;
  return min_field_count * sizeof(float) * run::count_grid_cells(settings);
}

} // namespace

run::ModelType make_model_type(std::vector<ProcessType> additional_processes) {
  const std::vector<ProcessType> process_types = make_process_list(std::move(additional_processes));
  const auto accept_case = [process_types](const io::Case& settings) {
    std::unique_ptr<run::Experiment> experiment;
    run::require_dropped(settings, "palm", "and with PALM's defaults in its place", [&] {
      experiment = std::make_unique<LesExperiment>(settings, process_types);
    });
    return experiment;
  };
  return {"les", make_schema(process_types), accept_case, palm::convert_p3d_file,
          estimate_min_bytes};
}

} // namespace barocline::les
