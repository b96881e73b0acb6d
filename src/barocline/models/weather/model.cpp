#include <barocline/core/errors.hpp>
#include <barocline/models/weather/model.hpp>

namespace barocline::weather {

template <class Real>
WeatherModel<Real>::WeatherModel(const Config& config, const FieldIds& ids,
                                 const fields::FieldRegistry& registry,
                                 const parallel::Context& context)
    : config_(config), ids_(ids), rule_(config), jet_signal_rate_(compute_jet_signal_rate(config)),
      store_(registry, context), tables_(config, context), stepper_(config, ids, store_, tables_),
      diagnostics_(config, ids, store_, tables_) {}

template <class Real> void WeatherModel<Real>::set_initial_state() {
  const parallel::Context& context = store_.get_context();
  const int thread_count = context.device.threads();
  InitialState initial_state(config_);
  for (const exec::Box& slab : numerics::slabs_of(context.grid.part())) {
    const InitialState::Unknowns& means = initial_state.compute_unknowns(slab, thread_count);
    for (int n = 0; n < config_.count_unknowns(); ++n)
      store_.get_current(ids_.unknowns[n]).assign(slab, means[n]);
    for (std::size_t n = 0; n < config_.tracers.size(); ++n)
      store_.get_current(ids_.tracers[n].mixing_ratio)
          .assign(slab, initial_state.compute_tracer(config_.tracers[n], slab, thread_count));
  }
}

template <class Real> double WeatherModel<Real>::time_step() {
  const double signal_rate = diagnostics_.find_max_signal_rate();
  // Without a limit, a diverging run would shorten its step indefinitely and never end.
  constexpr double max_signal_speed = 1e6; // m/s
  if (signal_rate * config_.get_min_spacing() > max_signal_speed)
    throw run::InstabilityError(0, "the speed of sound plus wind exceeds 1000 km/s");
  return rule_.compute_time_step(std::max(signal_rate, jet_signal_rate_));
}

template <class Real>
void WeatherModel<Real>::apply_edits(const fields::FieldEdits& /*edits*/,
                                     const run::Clock& /*clock*/) try {
  time_step();
} catch (const InputError& error) {
  // The edit was made in place, so the earlier state, in which the step is stable, is lost.
  throw run::InstabilityError(0, error.what());
}

template class WeatherModel<float>;
template class WeatherModel<double>;

} // namespace barocline::weather
