#include <barocline/models/ocean/advection/tracer_transport.hpp>

#include <barocline/models/ocean/advection/monotone.hpp>
#include <barocline/models/ocean/advection/smolarkiewicz.hpp>
#include <barocline/models/ocean/advection/vertical_diffusion.hpp>

namespace barocline::ocean {
namespace {

/// The bilaplacian has the same stencil as the Smolarkiewicz scheme, and uses its kernels.
bool uses_smolarkiewicz_kernels(const ModelSetup& setup) {
  return !setup.config.advection.is_monotone() ||
         setup.config.mixing.scheme == LateralMixingScheme::bilaplacian;
}

int count_scratch_per_tracer(const ModelSetup& setup) {
  return *setup.config.advection.pass_count > 1 ? 4 : 2;
}

/// Large tracer sets are processed in batches, which limits the scratch memory to the state's size.
int compute_batch_size(const ModelSetup& setup) {
  constexpr int max_unbatched_count = 32;
  const int count = setup.get_tracer_count();
  return count > max_unbatched_count ? exec::ceil_divide(count, count_scratch_per_tracer(setup))
                                     : count;
}

template <class Real> bool uses_residuals(const ModelSetup& setup) {
  return is_compensated<Real> && setup.config.advection.is_compensated;
}

template <class Real> int count_scratch_fields(const ModelSetup& setup) {
  if (!setup.has_transport()) return uses_residuals<Real>(setup) ? setup.get_tracer_count() : 0;
  return uses_smolarkiewicz_kernels(setup)
             ? compute_batch_size(setup) * count_scratch_per_tracer(setup)
             : setup.get_tracer_count();
}

} // namespace

template <class Real> int TracerTransport<Real>::count_fields(const ModelSetup& setup) {
  return count_scratch_fields<Real>(setup) + 2 +
         (uses_smolarkiewicz_kernels(setup) && setup.config.advection.is_monotone() ? 1 : 0);
}

template <class Real>
TracerTransport<Real>::TracerTransport(const ModelSetup& setup, const DeviceMesh& device_mesh,
                                       const Circulation<Real>& circulation,
                                       TracerState<Real> state, GhostExchange& ghost_exchange)
    : setup_(setup), device_mesh_(device_mesh), circulation_(circulation), full_state_(state),
      state_{state.values, uses_residuals<Real>(setup) ? state.residuals : Tracers<Real>{}},
      ghost_exchange_(ghost_exchange), tracer_count_(setup.get_tracer_count()),
      batch_size_(compute_batch_size(setup)),
      scratch_(device_mesh.allocate_field<Real>(count_scratch_fields<Real>(setup))),
      volumes_{device_mesh.allocate_field<Real>(), device_mesh.allocate_field<Real>()} {
  if (uses_smolarkiewicz_kernels(setup) && setup.config.advection.is_monotone())
    zeros_ = device_mesh.allocate_field<Real>();
}

template <class Real> GhostPayloads TracerTransport<Real>::list_payloads(const ModelSetup& setup) {
  GhostPayloads payloads;
  if (!setup.has_transport()) return payloads;
  if (setup.config.advection.is_monotone())
    for (const GhostRole role : {GhostRole::x_stencil, GhostRole::y_stencil})
      payloads[role] = (setup.get_tracer_count() + 1) * sizeof(Real);
  if (uses_smolarkiewicz_kernels(setup))
    payloads[GhostRole::adjacent] =
        std::max(setup.get_tracer_count(), 2 * compute_batch_size(setup)) * sizeof(Real);
  return payloads;
}

template <class Real>
template <Axis axis>
void TracerTransport<Real>::sweep_axis(Tracers<Real> from, Real* volume, Tracers<Real> to,
                                       Real* new_volume) {
  MonotoneStage<Real, axis> stage{from, state_.residuals, circulation_.get_faces()[axis], volume,
                                  new_volume};
  if constexpr (axis == Axis::z) {
    // Iterative refinement needs the state between advection and mixing, so they are not fused.
    if constexpr (is_compensated<Real>)
      if (state_.residuals.data != nullptr) {
        device_mesh_.device.run(
            Sweep<Real, axis>{device_mesh_.get_owned_cells(), stage, get_scratch(), tracer_count_});
        return diffuse_vertically(get_scratch(), new_volume);
      }
    device_mesh_.device.run(ImplicitVerticalDiffusion<decltype(stage)>{
        device_mesh_.get_owned_cells(), stage, stage.faces.diffused, to, tracer_count_});
  } else {
    if (setup_.config.mixing.scheme == LateralMixingScheme::bilaplacian)
      stage.faces.diffused = zeros_.data();
    ghost_exchange_.run_with_ghosts(
        axis == Axis::x ? GhostRole::x_stencil : GhostRole::y_stencil,
        {from, device_mesh_.make_view(volume)},
        Sweep<Real, axis>{device_mesh_.get_owned_cells(), stage, to, tracer_count_});
  }
}

template <class Real> Tracers<Real> TracerTransport<Real>::get_scratch() const {
  return device_mesh_.make_view(scratch_.data(), count_scratch_fields<Real>(setup_))
      .get_subview(0, tracer_count_);
}

template <class Real> void TracerTransport<Real>::sweep_axes(bool is_reversed) {
  const Tracers<Real> scratch = get_scratch();
  Real* first = volumes_[0].data();
  Real* second = volumes_[1].data();
  if (is_reversed) {
    sweep_axis<Axis::z>(state_.values, circulation_.get_old_volume(), state_.values, first);
    sweep_axis<Axis::y>(state_.values, first, scratch, second);
    sweep_axis<Axis::x>(scratch, second, state_.values,
                        uses_smolarkiewicz_kernels(setup_) ? first : nullptr);
  } else {
    sweep_axis<Axis::x>(state_.values, circulation_.get_old_volume(), scratch, first);
    sweep_axis<Axis::y>(scratch, first, state_.values, second);
    sweep_axis<Axis::z>(
        state_.values, second, state_.values,
        uses_smolarkiewicz_kernels(setup_) || state_.residuals.data != nullptr ? first : nullptr);
  }
}

template <class Real>
void TracerTransport<Real>::transfer_loans(double dt, const Real* new_volume) {
  const std::span loans = circulation_.get_loans();
  if (loans.empty()) return;
  device_mesh_.device.run(TransferLoans<Real>{
      std::ssize(loans), loans.data(), dt / *setup_.config.time.cfl, full_state_, tracer_count_,
      circulation_.get_old_volume(), circulation_.get_saved_volumes(), new_volume});
}

template <class Real>
void TracerTransport<Real>::diffuse_vertically(Tracers<Real> from, const Real* volume) {
  exec::Device& device = device_mesh_.device;
  const auto& [values, residuals] = state_;
  const Real* coupling = circulation_.get_faces().z.diffused;
  const Tracers<Real> solution =
      residuals.data != nullptr && from.data == values.data ? get_scratch() : values;
  device.run(ImplicitVerticalDiffusion<IdentityStage<Real>>{
      device_mesh_.get_owned_cells(), {from, volume}, coupling, solution, tracer_count_});
  if constexpr (is_compensated<Real>) {
    if (residuals.data == nullptr) return;
    device.run(
        ImplicitVerticalDiffusion<DiffusionDefect>{device_mesh_.get_owned_cells(),
                                                   {from, residuals, solution, volume, coupling},
                                                   coupling,
                                                   residuals,
                                                   tracer_count_});
    device.run(
        AddResiduals{device_mesh_.get_owned_cells(), solution, residuals, values, tracer_count_});
  }
}

template <class Real>
const Real*
TracerTransport<Real>::run_smolarkiewicz_passes(const exec::Triple<FaceCoefficients<Real>>& faces,
                                                const Real* old_volume, double dt) {

  const bool has_prescribed_volumes = !setup_.forcing.is_corrected;
  Real* volume = has_prescribed_volumes ? circulation_.get_volume() : volumes_[1].data();
  const auto epsilon = static_cast<Real>(*setup_.config.advection.epsilon);
  const Tracers<Real> scratch =
      device_mesh_.make_view(scratch_.data(), count_scratch_fields<Real>(setup_));
  const auto run_with_ghosts = [&](Tracers<Real> field, const auto& kernel) {
    ghost_exchange_.run_with_ghosts(GhostRole::adjacent, {field}, kernel);
  };
  const exec::RaggedColumns& cells = device_mesh_.get_owned_cells();
  for (int first = 0; first < tracer_count_; first += batch_size_) {
    const int count = std::min(batch_size_, tracer_count_ - first);
    const auto [batch, residuals] = state_.select_tracers(first, count);
    // The last batch also exchanges its unused pairs, since a whole array needs no packing.
    Tracers<Real> pairs = scratch.get_subview(0, 2 * batch_size_);
    Tracers<Real> next_pairs = scratch.get_subview(2 * batch_size_, 2 * batch_size_);
    const UpwindPass<Real> upwind{cells,
                                  batch,
                                  residuals,
                                  faces,
                                  has_prescribed_volumes ? volume : old_volume,
                                  has_prescribed_volumes ? nullptr : volume,
                                  setup_.config.mixing.scheme == LateralMixingScheme::bilaplacian
                                      ? circulation_.get_mixing_coefficient()
                                      : nullptr,
                                  static_cast<Real>(dt),
                                  pairs,
                                  count};
    if (first == 0) run_with_ghosts(state_.values, upwind);
    else device_mesh_.device.run(upwind);
    for (int pass = 1; pass < *setup_.config.advection.pass_count; ++pass) {
      run_with_ghosts(pairs, AntidiffusivePass<Real>{cells, pairs, residuals, faces, volume,
                                                     epsilon, next_pairs, count});
      std::swap(pairs, next_pairs);
    }
    run_with_ghosts(pairs, FinalPass<Real>{cells, pairs, residuals, faces,
                                           has_prescribed_volumes ? old_volume : nullptr, volume,
                                           epsilon, batch, count});
  }
  return volume;
}

template <class Real>
void TracerTransport<Real>::advance_tracers(double dt, bool is_reversed,
                                            const std::function<void()>& add_tendencies) {
  const exec::Triple<FaceCoefficients<Real>>& faces = circulation_.get_faces();
  if (!setup_.has_transport()) {
    add_tendencies();
    diffuse_vertically(state_.values, circulation_.get_volume());
  } else if (!setup_.config.advection.is_monotone()) {
    const Real* volume = run_smolarkiewicz_passes(faces, circulation_.get_old_volume(), dt);
    add_tendencies();
    diffuse_vertically(state_.values, volume);
  } else {
    transfer_loans(dt, nullptr);
    sweep_axes(is_reversed);
    transfer_loans(dt, circulation_.get_volume());
    Real* zeros = zeros_.data();
    if (uses_smolarkiewicz_kernels(setup_))
      run_smolarkiewicz_passes({{zeros, faces.x.diffused, zeros},
                                {zeros, faces.y.diffused, zeros},
                                {zeros, zeros, zeros}},
                               volumes_[0].data(), dt);
    add_tendencies();
  }
}

template class TracerTransport<float>;
template class TracerTransport<double>;

} // namespace barocline::ocean
