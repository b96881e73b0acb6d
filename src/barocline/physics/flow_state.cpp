#include <barocline/physics/flow_state.hpp>

#include <barocline/grid/vertical_coordinate.hpp>
#include <barocline/physics/field_kernels.hpp>
#include <barocline/physics/process.hpp>

namespace barocline::physics {

template <class Real>
FlowState<Real>::FlowState(const FlowSetup& flow_setup, const fields::FieldRegistry& registry,
                           const parallel::Context& rank_context,
                           DynamicalCore<Real>& dynamical_core)
    : setup(flow_setup), context(rank_context), core(dynamical_core), store(registry, context),
      layout(store.get_current(setup.pressure).layout),
      solid_mask(setup.obstacles.load_mask(context.grid.part())),
      local_mask(*solid_mask, setup.grid, context.grid.part(), context.device.threads()),
      level_sums(context, layout.cells.z),
      deferred_halos(context, layout, count_deferred_rows(setup, registry)),
      lower_bounds(setup.scalars.size()),
      flags_(local_mask.make_flags(context.device, layout, setup.wide_stencils)),
      level_metrics_(context.device, numerics::make_level_metrics<Real>(setup.grid)),
      reference_levels_(context.device, layout.cells.z + 2),
      output_offsets_(context.device, layout.cells.z) {}

template <class Real> Velocity<Real> FlowState<Real>::get_velocity() const {
  const auto [u, v, w] = setup.velocity;
  return {get_current(u), get_current(v), get_current(w)};
}

template <class Real> Velocity<Real> FlowState<Real>::get_next_velocity() const {
  const auto [u, v, w] = setup.velocity;
  return {get_next(u), get_next(v), get_next(w)};
}

template <class Real> Mesh<Real> FlowState<Real>::get_mesh() const {
  return {{Real(1 / setup.grid.spacing(Axis::x)), Real(1 / setup.grid.spacing(Axis::y))},
          level_metrics_.data() + 1,
          flags_.data() + layout.origin};
}

template <class Real> void FlowState<Real>::set_reference_theta(const std::vector<double>& theta) {
  std::vector<ReferenceLevel<Real>> levels;
  levels.reserve(layout.cells.z + 2);
  for (int index = -1; index <= layout.cells.z; ++index) {
    const auto level = setup.make_reference_level(theta, std::clamp(index, 0, layout.cells.z - 1));
    levels.push_back({Real(level.buoyancy_parameter), Real(level.theta)});
  }
  exec::upload(context.device, reference_levels_.data(), levels);
}

template <class Real>
void FlowState<Real>::load_field(fields::FieldId id, const io::FieldSource& input, int component,
                                 double offset) {
  if (input.is_zero()) return;
  const numerics::SolidMask& obstacles = *solid_mask;
  const bool zeroes_surfaces = component < vertical && setup.has_zero_wind_at_surfaces;
  store.assign_field(id, [&](const exec::Box& slab, std::vector<double>& values) {
    setup.sample_fluid(input, slab, component, context.device.threads(), values);
    for (double& value : values) value -= offset;
    if (slab.start.z > obstacles.get_level_count()) return;
    for (std::int64_t n = 0; n < std::ssize(values); ++n)
      if (!is_open(obstacles, slab.get_cell(n), component) ||
          (zeroes_surfaces && obstacles.adjoins_floor_or_ceiling(slab.get_cell(n), component)))
        values[n] = 0;
  });
}

template <class Real> void FlowState<Real>::fill_field(fields::FieldId id, double value) {
  store.assign_field(id, [&](const exec::Box& slab, std::vector<double>& values) {
    values.assign(slab.size(), value);
  });
}

template <class Real> void FlowState<Real>::clear_levels(Real* field, int level_count) const {
  context.device.fill(field - layout.origin % layout.level_pitch, 0,
                      level_count * layout.level_pitch * sizeof(Real));
}

template <class Real> void FlowState<Real>::fill_halos(std::span<Real* const> volumes, int width) {
  store.get_halo_exchange(setup.volume).fill(volumes, parallel::Corners::yes, width);
}

template <class Real>
void FlowState<Real>::fill_halos_lazily(std::span<Real* const> volumes, int width,
                                        int immediate_width) {
  if (!context.grid.is_exchanged(Axis::y) ||
      std::ranges::any_of(processes, &Process<Real>::needs_complete_halos)) {
    fill_halos(volumes, width);
    return;
  }
  parallel::HaloExchange<Real>& halos = store.get_halo_exchange(setup.volume);
  halos.fill(Axis::x, volumes, parallel::Corners::yes, width);
  halos.fill(Axis::y, volumes, parallel::Corners::yes, immediate_width);
  for (Real* volume : volumes) deferred_halos.add_rows(volume, immediate_width, width);
}

template <class Real>
int FlowState<Real>::count_deferred_rows(const FlowSetup& flow_setup,
                                         const fields::FieldRegistry& registry) {
  constexpr int single_row_count = 3; // the viscosity, the diffusivity and the pressure
  return (halo_width - 1) *
             static_cast<int>(registry.list_prognostic_fields(flow_setup.volume).size()) +
         single_row_count;
}

template <class Real> std::vector<double> FlowState<Real>::compute_mean_profile(const Real* field) {
  return compute_level_means(
      level_sums.reduce_by_level(SummarizeField<Real>{{{}, make_mesh_kernel()}, field}), 0,
      centred);
}

template <class Real>
std::vector<ValueRange> FlowState<Real>::find_level_ranges(const Real* field) {
  std::vector<ValueRange> ranges;
  for (const auto& level :
       level_sums.reduce_by_level(SummarizeField<Real>{{{}, make_mesh_kernel()}, field}))
    ranges.push_back({-level.maxima[1], level.maxima[0]});
  return ranges;
}

template <class Real>
void FlowState<Real>::set_output_field(diagnostics::DiagnosticSink& sink, const std::string& name,
                                       const Real* field, OutputTransform transform) {
  transform.offsets.resize(layout.cells.z);
  exec::upload(context.device, output_offsets_.data(), transform.offsets);
  const numerics::FieldView<Real> output = store.get_next(setup.velocity[0]);
  context.device.run(MaskOutputField<Real>{make_mesh_kernel(), field, output_offsets_.data(),
                                           Real(transform.factor), transform.component,
                                           output.origin});
  sink.set_field(name, output);
}

template class FlowState<float>;
template class FlowState<double>;

} // namespace barocline::physics
