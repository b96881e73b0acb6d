#include <barocline/physics/forcing/flow_control/flow_control.hpp>

#include <barocline/numerics/sampling.hpp>
#include <barocline/physics/field_kernels.hpp>

#include <fmt/format.h>

namespace barocline::physics {
namespace {

enum class FlowTarget : std::uint8_t { off, initial, initial_off_surfaces, bulk };

struct FlowControlConfig {
  io::Setting<FlowTarget> target;
  io::Setting<double> plane_x, plane_y; ///< m
  io::Setting<double> bulk_u, bulk_v;   ///< m s-1
};

io::ParameterGroup<FlowControlConfig> make_flow_control_parameters() {
  using C = FlowControlConfig;
  return {{&C::target,
           {.name = "forcing.fixed_flow",
            .fallback = "off",
            .choices = {"off", "initial", "initial-off-surfaces", "bulk"},
            .help = "Holds the volume flow along x and y constant. With initial it is that of the "
                    "initial wind profiles; initial-off-surfaces omits cells directly above or "
                    "below a solid surface; bulk takes forcing.bulk_u and forcing.bulk_v."}},
          {&C::plane_x,
           {.name = "forcing.plane_x",
            .unit = "m",
            .fallback = "0",
            .range = io::non_negative,
            .format_1_value = "0",
            .help = "Position x of the cross-section whose fluid area defines the volume flow "
                    "along x, for forcing.fixed_flow."}},
          {&C::plane_y,
           {.name = "forcing.plane_y",
            .unit = "m",
            .fallback = "0",
            .range = io::non_negative,
            .format_1_value = "0",
            .help = "Position y of the cross-section whose fluid area defines the volume flow "
                    "along y, for forcing.fixed_flow."}},
          {&C::bulk_u,
           {.name = "forcing.bulk_u",
            .unit = "m s-1",
            .fallback = "0",
            .help = "Bulk velocity along x for forcing.fixed_flow = bulk: the mean wind through "
                    "the fluid area of the plane x = forcing.plane_x."}},
          {&C::bulk_v,
           {.name = "forcing.bulk_v",
            .unit = "m s-1",
            .fallback = "0",
            .help = "Bulk velocity along y for forcing.fixed_flow = bulk: the mean wind through "
                    "the fluid area of the plane y = forcing.plane_y."}}};
}

template <class Real> class FlowControl;

struct FlowControlDefinition final : ProcessDefinitionBase<FlowControlDefinition, FlowControl> {
  FlowControlDefinition(FlowControlConfig flow_config, const FlowSetup& flow_setup)
      : config(std::move(flow_config)), setup(flow_setup) {}

  void declare_fields(fields::FieldRegistry& registry) override {
    if (!setup.obstacles.has_obstacles()) return;
    potentials = {registry.add_field(setup.make_derived_volume("flow_control.potential_x")),
                  registry.add_field(setup.make_derived_volume("flow_control.potential_y"))};
  }

  FlowControlConfig config;
  const FlowSetup& setup;
  /// The velocity potentials that deflect a unit wind along x and y around the obstacles.
  std::array<fields::FieldId, 2> potentials;
};

template <class Real> class FlowControl final : public Process<Real> {
public:
  FlowControl(const FlowControlDefinition& definition, FlowState<Real>& flow)
      : definition_(definition), setup_(flow.setup), flow_(flow) {}

  bool needs_complete_halos() const override { return false; }

  void initialize_collectively() override {
    for (int c = 0; c < 2; ++c) {
      target_flow_[c] = compute_target_flow(c);
      if (setup_.obstacles.has_obstacles()) solve_potential_flow(c);
      else responses_[c][c] = setup_.grid.size.z;
      if (responses_[c][c] > 1e-3 * setup_.grid.size.z) continue;
      if (target_flow_[c] != 0)
        definition_.config.target.reject(fmt::format(
            "expected a volume flow of 0, since obstacles block the flow along {}, got {:g} m2 s-1",
            "xy"[c], target_flow_[c]));
      responses_[c] = {};
      responses_[c][c] = blocked_response;
    }
  }

  /// Adds the irrotational, divergence-free flow that restores the target volume flow.
  void constrain_velocity() override {
    const Velocity<Real> velocity = flow_.get_velocity();
    const Pair volume_flow = compute_volume_flow(velocity);
    const Pair deficit{target_flow_[0] - volume_flow[0], target_flow_[1] - volume_flow[1]};
    const auto& [response_x, response_y] = responses_;
    const double determinant = response_x[0] * response_y[1] - response_y[0] * response_x[1];
    const Pair wind{(deficit[0] * response_y[1] - deficit[1] * response_y[0]) / determinant,
                    (deficit[1] * response_x[0] - deficit[0] * response_x[1]) / determinant};
    if (!setup_.obstacles.has_obstacles()) {
      flow_.core.apply_pressure_gradient(velocity, flow_.get_current(setup_.pressure), 0, wind);
      return;
    }
    flow_.core.apply_pressure_gradient(velocity, flow_.get_current(definition_.potentials[0]),
                                       wind[0], wind);
    flow_.core.apply_pressure_gradient(velocity, flow_.get_current(definition_.potentials[1]),
                                       wind[1], {});
  }

private:
  using Pair = std::array<double, 2>;
  /// The response along a blocked axis, which is large enough that the correction is negligible.
  static constexpr double blocked_response = 1e100;

  /// The volume flow along `component` per unit width of the domain, in m2 s-1. Collective.
  double compute_target_flow(int component) const {
    const FlowControlConfig& config = definition_.config;
    const numerics::BoxGrid& grid = setup_.grid;
    const Axis axis = exec::all_axes[component];
    const double position = component == 0 ? config.plane_x : config.plane_y;
    const double bulk_wind = component == 0 ? config.bulk_u : config.bulk_v;
    exec::Box plane{{}, grid.cells};
    plane.start[axis] =
        static_cast<int>(std::round(std::fmod(position, grid.size[axis]) / grid.spacing(axis))) %
        grid.cells[axis];
    plane.cells[axis] = 1;
    plane = exec::intersect_boxes(plane, flow_.context.grid.part());
    const numerics::SolidMask& obstacles = *flow_.solid_mask;
    std::vector<std::uint64_t> open_counts(grid.cells.z);
    for (std::int64_t n = 0; n < exec::volume(plane.cells); ++n)
      if (const Index3 cell = plane.get_cell(n);
          is_open(obstacles, cell, component) &&
          (*config.target != FlowTarget::initial_off_surfaces ||
           !obstacles.adjoins_floor_or_ceiling(cell, component)))
        ++open_counts[cell.z];
    flow_.context.ranks.all_reduce(open_counts, parallel::ReduceOp::sum);

    const int row_length = component == 0 ? grid.cells.y : grid.cells.x;
    double volume_flow = 0;
    for (int k = 0; k < grid.cells.z; ++k)
      for (std::uint64_t n = 0; n < open_counts[k]; ++n)
        volume_flow +=
            (*config.target == FlowTarget::bulk ? bulk_wind
                                                : flow_.initial_profiles.wind[component][k]) *
            grid.get_thickness(k) / row_length;
    return volume_flow;
  }

  void solve_potential_flow(int component) {
    const Velocity<Real> wind = flow_.get_idle_registers();
    const exec::Layout& layout = flow_.layout;
    Real* pressure = flow_.get_current(setup_.pressure);
    for (Real* field : wind) flow_.clear_levels(field, layout.cells.z);
    flow_.core.apply_pressure_gradient(wind, pressure, 0, component == 0 ? Pair{1, 0} : Pair{0, 1});
    flow_.core.project_velocity(wind, 1);
    responses_[component] = compute_volume_flow(wind);
    Real* potential = flow_.get_current(definition_.potentials[component]);
    flow_.context.device.run(
        numerics::Gather<Real>{{layout.cells}, layout, layout, pressure, potential});
    flow_.fill_halos(std::array{potential}, 1);
    flow_.clear_levels(pressure, layout.cells.z);
  }

  /// The volume flows along x and y per unit width of the domain, in m2 s-1.
  Pair compute_volume_flow(const Velocity<Real>& velocity) {
    const numerics::BoxGrid& grid = setup_.grid;
    const auto levels = flow_.level_sums.reduce_by_level(
        SumFields<Real>{{{}, flow_.make_mesh_kernel()}, {velocity[0], velocity[1]}, 2});
    Pair volume_flow{};
    for (int k = 0; k < grid.cells.z; ++k)
      for (int c = 0; c < 2; ++c)
        volume_flow[c] += levels[k].sums[c] * grid.get_thickness(k) / grid.cells.x / grid.cells.y;
    return volume_flow;
  }

  const FlowControlDefinition& definition_;
  const FlowSetup& setup_;
  FlowState<Real>& flow_;
  Pair target_flow_{};
  std::array<Pair, 2> responses_{}; ///< the volume flows of a unit wind along x and along y
};

std::unique_ptr<ProcessDefinition> define_flow_control(const io::Case& settings,
                                                       const FlowSetup& setup) {
  FlowControlConfig config = make_flow_control_parameters().parse_config(settings);
  const FlowTarget target = config.target;
  for (const auto* wind : {&config.bulk_u, &config.bulk_v})
    wind->require_default_unless(target == FlowTarget::bulk, "unless forcing.fixed_flow is bulk");
  // A restart of a format-1 run sets the planes to 0 explicitly.
  for (const auto* plane : {&config.plane_x, &config.plane_y})
    plane->require_default_unless(target != FlowTarget::off || plane->value == 0,
                                  "without forcing.fixed_flow");
  if (target == FlowTarget::off) return {};
  return std::make_unique<FlowControlDefinition>(std::move(config), setup);
}

} // namespace

ProcessType make_flow_control_type() {
  return {make_flow_control_parameters().make_schema(), define_flow_control};
}

} // namespace barocline::physics
