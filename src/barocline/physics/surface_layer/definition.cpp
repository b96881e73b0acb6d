// The fields, diagnostics and step limits of the surface layer.

#include <barocline/physics/surface_layer/surface_layer.hpp>

namespace barocline::physics {
namespace {

class SurfaceLayerDefinition final : public ProcessDefinition {
public:
  SurfaceLayerDefinition(const io::Case& settings, FlowSetup& setup)
      : setup_(setup), surface_(read_surface_properties(settings, setup)) {
    setup.has_no_slip_lid = surface_.lid_law == WallLaw::no_slip;
    const double max_momentum_roughness = surface_.roughness.get_range().max;
    max_roughness_ = std::max(max_momentum_roughness, surface_.base_roughness.get_range().max);
    if (surface_.surface_law == WallLaw::rough)
      max_drag_coefficient_ =
          std::pow(von_karman / std::log(surface_.min_wall_distance / max_momentum_roughness), 2);
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    registry.reserve_device_bytes([this](const parallel::Decomposition& grid) {
      const Index3 cells = grid.part().cells;
      const std::size_t column_bytes =
          2 * sizeof(NearWallCell<double>) + sizeof(SurfaceCell<double>) +
          sizeof(SurfaceExchange<double>) + setup_.scalars.size() * sizeof(double);
      // The estimate assumes that obstacles double the wall area.
      return static_cast<double>(column_bytes) * cells.x * cells.y *
             (setup_.obstacles.has_obstacles() ? 2 : 1);
    });
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    registry.add_group("friction_velocity").add_scalar("ustar", "m s-1", "friction velocity");
    registry.add_group("surface_stability")
        .add_scalar("stability", "m-1", "mean inverse Obukhov length");
  }

  /// A moving lid accelerates the air below it to its own speed.
  double compute_stability_rate(std::span<const LevelExtremes> /*state*/) const override {
    if (surface_.lid_law != WallLaw::moving) return 0;
    return std::max(std::abs(surface_.lid_wind[0]) * setup_.get_inverse_spacing(Axis::x),
                    std::abs(surface_.lid_wind[1]) * setup_.get_inverse_spacing(Axis::y));
  }

  void add_forcing_rates(StepEstimate& estimate) const override {
    const Scalar& theta = setup_.scalars.front();
    const double max_floor_flux = std::abs(theta.compute_flux_factor(estimate.input_time)) *
                                  theta.get_floor_flux_range().compute_max_distance(0);
    const double max_wall_heating =
        theta.compute_obstacle_tendency_range(setup_.grid).compute_max_distance(0);
    const std::optional<double> surface_theta = theta.compute_surface_value(estimate.input_time);
    for (int k = 0; k < std::min(setup_.obstacles.get_level_count() + 1, setup_.grid.cells.z);
         ++k) {
      LevelEstimate& level = estimate.levels[k];
      // In a thin cell over rough ground, the drag rate can exceed the advective rate.
      estimate.include_rate(2 * max_drag_coefficient_ *
                            (level.state.max_speed + level.acceleration * estimate.dt) *
                            level.metrics.inverse_thickness);
      if (setup_.is_neutral || level.state.theta.empty()) continue;
      level.heating += max_floor_flux * level.metrics.inverse_thickness + max_wall_heating;
      if (!surface_theta) continue;
      const double floor_theta = *surface_theta + theta.get_surface_offset(k);
      const double exchange_rate = compute_exchange_rate(level, floor_theta);
      level.heating += exchange_rate * level.state.theta.compute_max_distance(floor_theta);
      estimate.include_rate(exchange_rate);
    }
  }

  std::unique_ptr<Process<float>> create_process(FlowState<float>& flow) const override {
    return std::make_unique<SurfaceLayer<float>>(surface_, flow);
  }
  std::unique_ptr<Process<double>> create_process(FlowState<double>& flow) const override {
    return std::make_unique<SurfaceLayer<double>>(surface_, flow);
  }

private:
  /// The rate, in s-1, at which the surface cells of `level` relax to `floor_theta`.
  double compute_exchange_rate(const LevelEstimate& level, double floor_theta) const {
    if (surface_.surface_law != WallLaw::rough) return level.state.transport_rate / 2;
    const SurfaceExchange<double> exchange = surface_.similarity.compute_exchange(
        {.height = level.metrics.floor_distance,
         .roughness = max_roughness_,
         .base_roughness = max_roughness_,
         .buoyancy_parameter = level.reference.buoyancy_parameter,
         .speed = level.state.max_speed,
         .theta_excess = level.state.theta.min - floor_theta});
    return exchange.compute_transfer_velocity(level.state.max_speed) *
           level.metrics.inverse_thickness;
  }

  const FlowSetup& setup_;
  SurfaceProperties surface_;
  double max_roughness_ = 0;        ///< m
  double max_drag_coefficient_ = 0; ///< neutral; 0 for smooth surfaces
};

} // namespace

ProcessType make_surface_layer_type() {
  return make_process_type<SurfaceLayerDefinition>(make_surface_schema());
}

} // namespace barocline::physics
