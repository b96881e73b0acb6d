#include <barocline/models/les/dynamics/transport.hpp>

#include <barocline/models/les/dynamics/forcing_levels.hpp>
#include <barocline/models/les/dynamics/lower_bound.hpp>
#include <barocline/models/les/row_range.hpp>
#include <barocline/numerics/broadcast_profile.hpp>

namespace barocline::les {

template <class Real>
Transport<Real>::Transport(const Setup& setup, FlowState<Real>& flow)
    : setup_(setup), flow_(flow), source_profile_(flow.layout.cells.z),
      device_source_profile_(flow.context.device, flow.layout.cells.z) {
  for (const Scalar& scalar : setup.scalars)
    if (scalar.source_field) flow.load_field(scalar.source_field, scalar.source.get_field());
}

template <class Real> void Transport<Real>::initialize_collectively() {
  exec::Device& device = flow_.context.device;
  host_forcing_levels_ = make_forcing_levels<Real>(setup_, flow_.initial_profiles);
  forcing_levels_ = {device, host_forcing_levels_};
  for (const std::vector<double>& profile : flow_.initial_profiles.scalars)
    sponge_profiles_.emplace_back(device, profile);
  for (const Scalar& scalar : setup_.scalars)
    source_ranges_.push_back(scalar.source_field
                                 ? flow_.find_level_ranges(flow_.get_current(scalar.source_field))
                                 : std::vector<ValueRange>(flow_.layout.cells.z, {0, 0}));
}

template <class Real> void Transport<Real>::update_lower_bounds(const StepContext& step) {
  for (const std::size_t n : setup_.list_transported_scalars()) {
    const Scalar& scalar = setup_.scalars[n];
    if (!scalar.config.is_positive) continue;
    scalar.update_source_ranges(source_ranges_[n], {step.time, step.dt});
    flow_.lower_bounds[n] = find_lower_bound(
        scalar, setup_.grid, merge_ranges(flow_.find_level_ranges(flow_.get_current(scalar.field))),
        merge_ranges(source_ranges_[n]), {step.time, step.dt});
  }
}

template <class Real> void Transport<Real>::swap_registers() {
  for (const fields::FieldId id : setup_.velocity) flow_.store.swap_registers(id);
  for (const std::size_t n : setup_.list_transported_scalars())
    flow_.store.swap_registers(setup_.scalars[n].field);
  if (setup_.mixing.tke) flow_.store.swap_registers(setup_.mixing.tke);
}

template <class Real>
ScalarTerms<Real> Transport<Real>::make_scalar_terms(std::size_t scalar_index,
                                                     const InputTime& time) const {
  const Scalar& scalar = setup_.scalars[scalar_index];
  return {.current = flow_.get_current(scalar.field),
          .next = flow_.get_next(scalar.field),
          .diffusivity = flow_.get_current(setup_.mixing.diffusivity),
          .diffusivity_factor = Real(setup_.mixing.diffusivity_factor),
          .source = flow_.get_current(scalar.source_field),
          .source_factor = Real(scalar.compute_source_factor(time)),
          .sponge_profile = sponge_profiles_[scalar_index].data(),
          .sponge_weight = Real(setup_.config.sponge.acts_on_scalars ? 1 : 0)};
}

template <class Real>
void Transport<Real>::resample_source(const Scalar& scalar, const InputTime& time) {
  for (int k = 0; k < flow_.layout.cells.z; ++k)
    source_profile_[k] = scalar.compute_level_source(k, time);
  numerics::broadcast_profile(source_profile_, device_source_profile_,
                              flow_.store.get_current(scalar.source_field));
}

template <class Real> void Transport<Real>::advance_stage(const StageContext<Real>& stage) {
  for (const Scalar& scalar : setup_.scalars)
    if (scalar.source.needs_resampling()) resample_source(scalar, stage.input_time);
  if (setup_.mean_force.is_time_dependent()) {
    update_mean_force(setup_, stage.input_time, host_forcing_levels_);
    exec::upload(flow_.context.device, forcing_levels_.data(), host_forcing_levels_);
  }

  StageTerms<Real> terms{{flow_.layout, {}, flow_.get_mesh()}, stage.weights};
  terms.velocity = flow_.get_velocity();
  terms.next_velocity = flow_.get_next_velocity();
  terms.viscosity = flow_.get_current(setup_.mixing.viscosity);
  terms.theta = flow_.get_buoyancy_theta();
  terms.forcing = forcing_levels_.data();
  terms.reference = flow_.get_reference_levels();
  std::ranges::copy(setup_.rotation, terms.rotation.begin());
  terms.has_rotation = setup_.rotation != std::array<double, 3>{};

  flow_.deferred_halos.overlap_exchange(
      [&](int begin, int end) { advance_rows(terms, stage.input_time, begin, end); });
  for (const std::size_t n : setup_.list_transported_scalars())
    if (const std::optional<double> bound = flow_.lower_bounds[n]) {
      terms.scalar = make_scalar_terms(n, stage.input_time);
      launch_limited_stage(terms, stage.make_lower_bound(*bound, false));
    }
}

template <class Real>
void Transport<Real>::advance_rows(StageTerms<Real> terms, const InputTime& time, int begin,
                                   int end) {
  const SubgridMixing& mixing = setup_.mixing;
  const auto select_rows = [&] {
    StageTerms<Real> rows = terms;
    auto& [u, v, w] = rows.velocity;
    auto& [next_u, next_v, next_w] = rows.next_velocity;
    ScalarTerms<Real>& scalar = rows.scalar;
    restrict_to_rows(rows, begin, end, u, v, w, next_u, next_v, next_w, rows.viscosity, rows.theta,
                     scalar.current, scalar.next, scalar.diffusivity, scalar.source);
    return rows;
  };
  // Theta joins the momentum pass if it needs no further input field.
  const bool fuses_theta = terms.theta == flow_.get_current(setup_.scalars.front().field) &&
                           setup_.momentum_scheme == setup_.scalar_scheme &&
                           mixing.diffusivity.index == mixing.viscosity.index;
  if (fuses_theta) {
    terms.scalar = make_scalar_terms(0, time);
    launch_stage<EquationGroup::both>(select_rows(), setup_.momentum_scheme);
  } else {
    launch_stage<EquationGroup::momentum>(select_rows(), setup_.momentum_scheme);
  }
  for (const std::size_t n : setup_.list_transported_scalars()) {
    if ((n == 0 && fuses_theta) || flow_.lower_bounds[n]) continue;
    terms.scalar = make_scalar_terms(n, time);
    launch_stage<EquationGroup::scalar>(select_rows(), setup_.scalar_scheme);
  }
  if (!mixing.tke) return;
  terms.scalar = {.current = flow_.get_current(mixing.tke),
                  .next = flow_.get_next(mixing.tke),
                  .diffusivity = terms.viscosity,
                  .diffusivity_factor = Real(mixing.tke_diffusivity_factor),
                  .source = flow_.get_current(mixing.tke_source),
                  .sponge_profile = sponge_profiles_.front().data(),
                  .is_clipped = true,
                  .min_value = Real(mixing.min_tke)};
  launch_stage<EquationGroup::scalar>(select_rows(), setup_.scalar_scheme);
}

template <class Real>
std::array<StageTerms<Real>, 2> Transport<Real>::split_levels(StageTerms<Real> terms,
                                                              AdvectionScheme scheme) const {
  const int top = flow_.layout.cells.z;
  const int stencil_radius = scheme == AdvectionScheme::fifth ? halo_width : 1;
  const int first_interior_level =
      std::min(top, setup_.obstacles.get_level_count() + stencil_radius);
  terms.upwinding = scheme == AdvectionScheme::fifth ? 1 : 0;
  StageTerms<Real> near_walls = terms;
  terms.levels = {first_interior_level, std::max(first_interior_level, top - stencil_radius)};
  near_walls.levels = {0, first_interior_level};
  near_walls.extra_levels = {terms.levels.end, top};
  return {terms, near_walls};
}

template <class Real>
template <EquationGroup equations>
void Transport<Real>::launch_stage(const StageTerms<Real>& terms, AdvectionScheme scheme) {
  exec::Device& device = flow_.context.device;
  const auto [interior, near_walls] = split_levels(terms, scheme);
  if (scheme == AdvectionScheme::fifth)
    device.run(AdvanceStage<Real, AdvectionScheme::fifth, equations>{interior});
  else device.run(AdvanceStage<Real, AdvectionScheme::second, equations>{interior});
  device.run(AdvanceStage<Real, AdvectionScheme::near_walls, equations>{near_walls});
}

template <class Real>
void Transport<Real>::launch_limited_stage(const StageTerms<Real>& terms,
                                           const LowerBound<Real>& bound) {
  exec::Device& device = flow_.context.device;
  const auto [x, y, z, factor] = setup_.limiter_fields;
  const LimiterFields<Real> limiter{
      {flow_.get_current(x), flow_.get_current(y), flow_.get_current(z)},
      flow_.get_current(factor)};
  const AdvectionScheme scheme = setup_.scalar_scheme;
  const auto [interior, near_walls] = split_levels(terms, scheme);
  // The kernel that reads the flags also implements the centred scheme.
  using FlagKernel = ComputeOutflowFactors<Real, AdvectionScheme::near_walls>;
  if (scheme == AdvectionScheme::fifth)
    device.run(ComputeOutflowFactors<Real, AdvectionScheme::fifth>{{interior}, bound, limiter});
  else device.run(FlagKernel{{interior}, bound, limiter});
  device.run(FlagKernel{{near_walls}, bound, limiter});
  flow_.fill_halos(std::array{limiter.fluxes[0], limiter.fluxes[1], limiter.outflow_factor}, 1);
  device.run(
      AddLimitedFluxes<Real>{flow_.make_mesh_kernel(), terms.weights, limiter, terms.scalar.next});
}

template class Transport<float>;
template class Transport<double>;

} // namespace barocline::les
