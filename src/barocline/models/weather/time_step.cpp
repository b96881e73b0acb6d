#include <barocline/models/weather/time_step.hpp>

#include <barocline/models/weather/diagnostic_kernels.hpp>
#include <barocline/models/weather/stability.hpp>

#include <fmt/format.h>

namespace barocline::weather {

namespace {

/// The signal rate of the background's sound and wind.
double compute_background_rate(const Config& config) {
  double max_rate = 0;
  for (int k = 0; k < config.grid.cells.z; ++k) {
    const Level<double> level = config.background.compute_level(config.grid.get_centre(Axis::z, k));
    const std::array state{0.0, 0.0, level.dens * level.u, 0.0, level.dens * level.v};
    max_rate = std::max(max_rate, compute_signal_rate(state, level, config.get_inverse_spacing()));
  }
  return max_rate;
}

/// Rounds down to three significant digits, so that a limit in a message is itself valid.
double round_limit(double limit) {
  const double unit = std::pow(10, std::floor(std::log10(limit)) - 2);
  return std::floor(limit / unit) * unit;
}

} // namespace

TimeStepRule::TimeStepRule(const Config& config)
    : config_(config), courant_(config.parameters.time_step.courant_number),
      viscous_limit_(0.2 * std::pow(config.get_min_spacing(), 2) / config.parameters.viscosity),
      fixed_dt_(*config.parameters.time_step.fixed_dt) {
  if (fixed_dt_) {
    description_ = "fixed by time.dt, in place of time.cfl";
  } else if (const auto speed = config.parameters.time_step.signal_speed) {
    fixed_dt_ = std::min(config.get_min_spacing() / *speed * courant_, viscous_limit_);
    description_ = *fixed_dt_ == viscous_limit_
                       ? "fixed by the viscosity"
                       : fmt::format("fixed at Courant number {:g} for {:g} m/s", courant_, *speed);
  } else {
    description_ = fmt::format("following the flow at Courant number {:g}", courant_);
  }
  const double rate = compute_background_rate(config);
  check_stability(fixed_dt_ ? *fixed_dt_ : compute_time_step(rate), rate);
}

double TimeStepRule::compute_time_step(double signal_rate) const {
  if (!fixed_dt_) return std::min(courant_ / signal_rate, viscous_limit_);
  check_stability(*fixed_dt_, signal_rate);
  return *fixed_dt_;
}

void TimeStepRule::check_stability(double dt, double signal_rate) const {
  // The finest axis has the largest of all three numbers.
  const std::vector<Axis> axes = config_.grid.get_axes();
  const Axis axis = std::ranges::min(axes, {}, [&](Axis a) { return config_.grid.spacing(a); });
  const double fraction = find_stable_fraction(
      {signal_rate * dt, config_.compute_damping_rate(axis) * dt,
       config_.parameters.viscosity * dt / std::pow(config_.grid.spacing(axis), 2)});
  if (fraction == 1) return;
  const TimeStepParameters& parameters = config_.parameters.time_step;
  const bool has_given_dt = parameters.fixed_dt->has_value();
  const double nominal_rate =
      parameters.signal_speed ? *parameters.signal_speed / config_.get_min_spacing() : signal_rate;
  const std::string problem =
      fmt::format("expected at most {:.3g}, the limit of stability for sound and wind of {:.0f} "
                  "m/s with physics.hyperviscosity = {:g}, got {:g}",
                  round_limit(fraction * dt * (has_given_dt ? 1 : nominal_rate)),
                  signal_rate * config_.get_min_spacing(), config_.parameters.hyperviscosity,
                  has_given_dt ? dt : courant_);
  if (has_given_dt) parameters.fixed_dt.reject(problem);
  parameters.courant_number.reject(problem);
}

double compute_jet_signal_rate(const Config& config) {
  double max_rate = 0;
  const std::vector<Jet<double>> jets = config.sample_jets();
  for (std::size_t row = 0; row < jets.size(); ++row) {
    if (jets[row].theta == 0) continue;
    const int k = static_cast<int>(row / config.grid.cells.y);
    const Level<double> level = config.background.compute_level(config.grid.get_centre(Axis::z, k));
    const auto ghost = make_jet_ghost(std::array<double, max_unknown_count>{}, level, jets[row]);
    max_rate = std::max(max_rate, compute_signal_rate(ghost, level, config.get_inverse_spacing()));
  }
  return max_rate;
}

} // namespace barocline::weather
