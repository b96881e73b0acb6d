#include <barocline/physics/surface_layer/surface_layer.hpp>

#include <barocline/physics/field_kernels.hpp>

#include <numeric>

namespace barocline::physics {
namespace {

double sum_values(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

} // namespace

template <class Real>
SurfaceLayer<Real>::SurfaceLayer(const SurfaceProperties& surface, FlowState<Real>& flow)
    : surface_(surface), flow_(flow), cells_(flow, surface),
      exchanges_(flow.context.device, cells_.surface_cells.count + 1),
      scalars_(flow.setup.scalars.size()) {
  for (const std::size_t n : flow.setup.list_transported_scalars()) {
    const Scalar& scalar = flow.setup.scalars[n];
    scalars_[n].floor_offsets = {flow.context.device,
                                 {scalar.surface_offsets.begin(), scalar.surface_offsets.end()}};
    if (scalar.has_surface_value()) continue;
    const SurfaceValues ground_flux = scalar.ground_flux.load_values(flow.context.grid.part());
    const SurfaceValues roof_flux = scalar.roof_flux.load_values(flow.context.grid.part());
    std::vector<Real> fluxes;
    fluxes.reserve(cells_.global_surface_cells.size());
    for (const Index3 cell : cells_.global_surface_cells)
      fluxes.push_back(static_cast<Real>((cell.z > 0 ? roof_flux : ground_flux).get_value(cell)));
    scalars_[n].floor_fluxes = {flow.context.device, fluxes};
  }
}

template <class Real> void SurfaceLayer<Real>::initialize_collectively() {
  const numerics::BoxGrid& grid = flow_.setup.grid;
  const int top = grid.cells.z - 1;
  for (std::size_t n = 0; n < scalars_.size(); ++n) {
    const ScalarConfig& config = flow_.setup.scalars[n].config;
    const std::vector<double>& profile = flow_.initial_profiles.scalars[n];
    if (*config.lid != LidCondition::no_flux)
      scalars_[n].lid_gradient = config.lid_gradient->value_or((profile[top] - profile[top - 1]) /
                                                               grid.get_centre_distance(top));
    if (*config.lid == LidCondition::initial_value)
      scalars_[n].lid_coefficient = 1 / grid.get_centre_distance(top + 1);
    scalars_[n].lid_value = profile[top];
  }
}

template <class Real>
void SurfaceLayer<Real>::update_derived_fields(const InputTime& time, StateKind kind) {
  if (kind != StateKind::complete) return;
  state_time_ = time.start;
  cached_sums_.clear();
  solve_surface_layer(time);
}

template <class Real> void SurfaceLayer<Real>::begin_step(const StageContext<Real>& first_stage) {
  // The instantaneous heat flux does not represent a step that contains a short pulse.
  if (is_updated_in_begin_step()) solve_surface_layer({first_stage.step.time, first_stage.step.dt});
}

template <class Real> void SurfaceLayer<Real>::solve_surface_layer(const InputTime& time) {
  if (surface_.surface_law != WallLaw::rough) return;
  SolveSurfaceLayer<Real> kernel{make_wall_kernel(), cells_.surface_cells.items.data(),
                                 make_scalar_boundary(0, time), surface_.similarity,
                                 flow_.get_reference_levels()};
  kernel.count = cells_.surface_cells.count;
  flow_.context.device.run(kernel);
}

template <class Real> void SurfaceLayer<Real>::add_tendencies(const StageContext<Real>& stage) {
  exec::Device& device = flow_.context.device;
  device.run(AddWallDrag<Real>{make_wall_kernel(), flow_.get_next_velocity(), stage.weights});
  for (const std::size_t n : flow_.setup.list_transported_scalars()) {
    const std::optional<double> bound = flow_.lower_bounds[n];
    device.run(AddWallScalarFlux<Real>{
        make_wall_kernel(), make_scalar_boundary(n, stage.input_time),
        flow_.get_next(flow_.setup.scalars[n].field), stage.weights, bound.has_value(),
        stage.make_lower_bound(bound.value_or(0), true)});
  }
}

template <class Real>
void SurfaceLayer<Real>::compute_diagnostics(diagnostics::DiagnosticSink& sink) {
  if (sink.is_requested("friction_velocity")) {
    const auto& [u_flux, v_flux, friction_velocity] = sum_surface_fluxes({});
    sink.set_scalar("ustar", surface_.surface_law == WallLaw::rough
                                 ? compute_surface_mean(friction_velocity)
                                 : std::sqrt(compute_surface_mean(
                                       {std::hypot(sum_values(u_flux), sum_values(v_flux))})));
  }
  if (sink.is_requested("surface_stability"))
    sink.set_scalar("stability", compute_surface_mean(sum_surface_fluxes(0)[1]));
}

template <class Real> WallKernel<Real> SurfaceLayer<Real>::make_wall_kernel() const {
  return {cells_.near_wall_cells.count,
          flow_.layout,
          flow_.get_mesh(),
          cells_.near_wall_cells.items.data(),
          exchanges_.data(),
          flow_.get_velocity(),
          flow_.get_current(flow_.setup.mixing.viscosity),
          surface_.surface_law,
          surface_.lid_law,
          {Real(surface_.lid_wind[0]), Real(surface_.lid_wind[1])}};
}

template <class Real>
ScalarBoundary<Real> SurfaceLayer<Real>::make_scalar_boundary(std::size_t scalar_index,
                                                              const InputTime& time) const {
  const FlowSetup& setup = flow_.setup;
  if (scalar_index == 0 && setup.is_neutral) return {};
  const Scalar& scalar = setup.scalars[scalar_index];
  const ScalarData& data = scalars_[scalar_index];
  ScalarBoundary<Real> boundary{.field = flow_.get_current(scalar.field),
                                .diffusivity = flow_.get_current(setup.mixing.diffusivity),
                                .diffusivity_factor = Real(setup.mixing.diffusivity_factor),
                                .floor_fluxes = data.floor_fluxes.items.data(),
                                .floor_factor = Real(scalar.compute_flux_factor(time)),
                                .floor_value = Real(scalar.compute_surface_value(time).value_or(0)),
                                .lid_gradient = Real(data.lid_gradient),
                                .lid_coefficient = Real(data.lid_coefficient),
                                .lid_value = Real(data.lid_value),
                                .floor_offsets = data.floor_offsets.items.data(),
                                .wall_tendencies =
                                    cells_.wall_tendencies[scalar_index].items.data()};
  if (scalar.obstacle_flux && scalar.wall_flux.is_uniform())
    std::ranges::copy(*scalar.obstacle_flux, boundary.obstacle_fluxes.begin());
  return boundary;
}

template <class Real>
auto SurfaceLayer<Real>::sum_surface_fluxes(std::optional<std::size_t> scalar_index)
    -> const SurfaceSums& {
  const auto [entry, is_new] = cached_sums_.try_emplace(scalar_index);
  SurfaceSums& sums = entry->second;
  if (!is_new) return sums;
  sums.fill(std::vector<double>(flow_.layout.cells.z));
  if (scalar_index == 0 && flow_.setup.is_neutral) return sums;

  const Velocity<Real> outputs = flow_.get_idle_registers();
  MeshKernel<Real> surface_levels = flow_.make_mesh_kernel();
  surface_levels.levels.end =
      std::min(surface_levels.levels.end, flow_.setup.obstacles.get_level_count() + 1);
  for (Real* output : outputs) flow_.clear_levels(output, surface_levels.levels.end);
  flow_.context.device.run(StoreSurfaceFluxes<Real>{
      make_wall_kernel(),
      scalar_index ? make_scalar_boundary(*scalar_index, {state_time_}) : ScalarBoundary<Real>{},
      outputs});
  const auto levels = flow_.level_sums.reduce_by_level(
      SumFields<Real>{{{}, surface_levels}, {outputs[0], outputs[1], outputs[2]}, 3});
  for (std::size_t n = 0; n < sums.size(); ++n)
    for (std::size_t k = 0; k < levels.size(); ++k) sums[n][k] = levels[k].sums[n];
  return sums;
}

template <class Real>
double SurfaceLayer<Real>::compute_surface_mean(const std::vector<double>& level_sums) const {
  return sum_values(level_sums) / (sum_values(flow_.get_open_point_counts(centred)) -
                                   sum_values(flow_.get_open_point_counts(vertical)));
}

template class SurfaceLayer<float>;
template class SurfaceLayer<double>;

} // namespace barocline::physics
