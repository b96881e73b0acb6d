#include <barocline/models/les/dynamics/time_step.hpp>

#include <barocline/grid/vertical_coordinate.hpp>

namespace barocline::les {
namespace {

/// The scheme is stable for oscillations up to 1.73 radians per step, and for decay up to 2.51.
constexpr double max_phase_change = 1.5;

} // namespace

TimeStepLimiter::TimeStepLimiter(const Setup& setup, const InitialProfiles& initial,
                                 std::vector<ValueRange> heating)
    : setup_(setup), forcing_levels_(make_forcing_levels<double>(setup, initial)),
      heating_(std::move(heating)), inverse_spacing_(std::max(setup.get_inverse_spacing(Axis::x),
                                                              setup.get_inverse_spacing(Axis::y))),
      rotation_rate_(std::hypot(setup.rotation[0], setup.rotation[1], setup.rotation[2])) {
  const auto metrics = numerics::make_level_metrics<double>(setup.grid);
  for (int k = 0; k < setup.grid.cells.z; ++k)
    estimate_.levels.push_back(
        {metrics[k + 1], setup.make_reference_level(initial.scalars.front(), k)});
}

double TimeStepLimiter::compute_time_step(std::span<const LevelExtremes> state, double time) {
  const Config& config = setup_.config;
  if (config.fixed_dt) return *config.fixed_dt;
  double rate = std::max(config.sponge.rate, rotation_rate_) / max_phase_change;
  for (const auto& process : setup_.processes)
    rate = std::max(rate, process->compute_stability_rate(state));
  for (std::size_t k = 0; k < state.size(); ++k) {
    estimate_.levels[k].state = state[k];
    rate = std::max(rate, state[k].transport_rate);
  }
  // The remaining rates grow with dt, so each trial underestimates the limit: reduce dt gradually.
  constexpr double reduction = 0.8;
  double dt = std::min(config.max_dt, config.courant_number / rate);
  for (;;) {
    const double limit = config.courant_number / compute_max_rate(dt, {time, dt});
    if (!(limit < dt)) return dt;
    if (!(limit < reduction * dt)) return limit;
    dt *= reduction;
  }
}

double TimeStepLimiter::compute_max_rate(double dt, const InputTime& input_time) try {
  estimate_.dt = dt;
  estimate_.input_time = input_time;
  estimate_.max_rate = 0;
  if (setup_.mean_force.is_time_dependent()) update_mean_force(setup_, input_time, forcing_levels_);
  setup_.scalars.front().update_source_ranges(heating_, input_time);
  const double heating_factor = std::abs(setup_.scalars.front().compute_source_factor(input_time));
  for (int k = 0; k < setup_.grid.cells.z; ++k) bound_tendencies(k, heating_factor);
  for (const auto& process : setup_.processes) process->add_forcing_rates(estimate_);
  for (int k = 0; k < setup_.grid.cells.z; ++k) {
    // The speed gain is doubled, since the current speed may already be at the CFL limit.
    estimate_.include_rate(dt * (2 * estimate_.levels[k].acceleration * inverse_spacing_));
    if (!setup_.is_neutral) estimate_.include_rate(compute_buoyancy_rate(k));
  }
  return estimate_.max_rate;
} catch (const std::runtime_error&) {
  // An input may be undefined after time.end, which a trial step can exceed. If the run does reach
  // such a time, the step itself reports the error.
  if (input_time.dt == 0) throw;
  return compute_max_rate(dt, {input_time.start});
}

void TimeStepLimiter::bound_tendencies(int k, double heating_factor) {
  LevelEstimate& level = estimate_.levels[k];
  const ForcingLevel<double>& forcing = forcing_levels_[k];
  const ForcingLevel<double>& below = forcing_levels_[std::max(0, k - 1)];
  level.acceleration = rotation_rate_ * level.state.max_speed;
  level.shear_growth = 0;
  for (int c = 0; c < vertical; ++c) {
    level.acceleration +=
        std::abs(forcing.force[c]) + forcing.sponge_rate * std::abs(forcing.sponge_wind[c]);
    level.shear_growth +=
        std::abs(forcing.force[c] - below.force[c]) * level.metrics.inverse_centre_distance;
  }
  level.heating =
      heating_[k].compute_max_distance(0) * heating_factor +
      forcing.sponge_rate * level.state.theta.compute_max_distance(level.reference.theta);
}

double TimeStepLimiter::compute_buoyancy_rate(int k) const {
  const LevelEstimate& level = estimate_.levels[k];
  const ValueRange theta = level.state.theta;
  if (theta.empty()) return 0;
  // The pressure balances the mean buoyancy of a level, so only its range accelerates the air. The
  // Courant number then grows by about (rate * dt)^2 / 2 within the step.
  const double acceleration_rate_squared =
      level.reference.buoyancy_parameter * (theta.max - theta.min + level.heating * estimate_.dt) *
      std::max(inverse_spacing_, level.metrics.inverse_thickness);
  const ValueRange below = estimate_.levels[std::max(0, k - 1)].state.theta;
  const double max_frequency_squared =
      level.reference.buoyancy_parameter * level.metrics.inverse_centre_distance *
      std::max({0.0, theta.max - below.min, below.max - theta.min});
  return std::sqrt(std::max(acceleration_rate_squared,
                            max_frequency_squared / (max_phase_change * max_phase_change)));
}

} // namespace barocline::les
