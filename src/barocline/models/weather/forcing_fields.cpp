#include <barocline/models/weather/forcing_fields.hpp>
#include <barocline/numerics/broadcast_profile.hpp>

namespace barocline::weather {

template <class Real>
ForcingFields<Real>::ForcingFields(const Config& config, const FieldIds& ids,
                                   fields::FieldStore<Real>& store)
    : config_(config), ids_(ids), store_(store) {
  exec::Device& device = store.get_context().device;
  for (int k = 0; k < config.grid.cells.z; ++k)
    densities_.push_back(config.background.compute_level(config.grid.get_centre(Axis::z, k)).dens);
  for (const auto& [unknown, source] : config.forcing)
    add_term({&source, ids.forcing[unknown], true});
  for (std::size_t n = 0; n < ids.tracers.size(); ++n)
    if (ids.tracers[n].source) add_term({&config.tracers[n].source, ids.tracers[n].source, false});
  if (ids.sponge_rate)
    store.assign_field(ids.sponge_rate, [&](const exec::Box& slab, std::vector<double>& rates) {
      config.sample_sponge(slab, device.threads(), rates);
    });
  if (needs_resampling()) device_profile_ = exec::Buffer<double>(device, densities_.size());
}

template <class Real> void ForcingFields<Real>::add_term(const Term& term) {
  if (term.source->needs_resampling()) resampled_terms_.push_back(term);
  store_.assign_field(term.id, [&](const exec::Box& slab, std::vector<double>& values) {
    term.source->get_field().sample(slab, store_.get_context().device.threads(), values);
    apply_weights(term, slab, values);
  });
}

template <class Real>
void ForcingFields<Real>::apply_weights(const Term& term, const exec::Box& slab,
                                        std::vector<double>& values) const {
  const std::size_t level_size = values.size() / slab.cells.z;
  for (int k = 0; term.is_density_weighted && k < slab.cells.z; ++k)
    for (double& value : std::span(values).subspan(k * level_size, level_size))
      value *= densities_[slab.start.z + k];
}

template <class Real> void ForcingFields<Real>::fill_halos() {
  store_.fill_halos(ids_.forcing, parallel::Corners::no);
  store_.fill_halos(std::array{ids_.sponge_rate}, parallel::Corners::no);
}

template <class Real>
std::pair<double, double> ForcingFields<Real>::get_sampling_interval(const run::Clock& clock,
                                                                     int step) const {
  if (config_.parameters.time_sampling == io::TimeSampling::mean)
    return {clock.get_time(step), clock.get_time(step + 1)};
  const double midpoint = clock.get_time(step) + clock.dt() / 2;
  return {midpoint, midpoint};
}

template <class Real> void ForcingFields<Real>::resample_fields(const run::Clock& clock, int step) {
  const auto [start, end] = get_sampling_interval(clock, step);
  for (const Term& term : resampled_terms_) {
    const auto sample_slab = [&](const exec::Box& slab, std::vector<double>& values) {
      term.source->sample_time_mean(slab, start, end, values);
      apply_weights(term, slab, values);
    };
    const io::FieldSource& input = term.source->get_field();
    if (input.varies_along(Axis::x) || input.varies_along(Axis::y)) {
      store_.assign_field(term.id, sample_slab);
    } else {
      const numerics::FieldView<Real> field = store_.get_current(term.id);
      sample_slab({{0, 0, field.start.z}, {1, 1, field.layout.cells.z}}, profile_);
      numerics::broadcast_profile(profile_, device_profile_, field);
    }
  }
  store_.fill_halos(ids_.forcing, parallel::Corners::no);
}

template <class Real>
double ForcingFields<Real>::compute_factor(const io::ForcingSource& source, const run::Clock& clock,
                                           int step) const {
  if (source.needs_resampling()) return 1;
  const auto [start, end] = get_sampling_interval(clock, step);
  return source.compute_mean_factor(start, end);
}

template class ForcingFields<float>;
template class ForcingFields<double>;

} // namespace barocline::weather
