#include <barocline/models/shell/equations/time_stepper.hpp>

#include <algorithm>

namespace barocline::shell {
namespace {

/// Lagrange weights that extrapolate from values at `times` to the two stage times.
AdvanceCoefficients::Weights compute_extrapolation_weights(double dt,
                                                           std::span<const double> times) {
  AdvanceCoefficients::Weights weights{};
  for (int stage = 0; const double time : {dt / 3, dt}) {
    for (std::size_t n = 0; n < times.size(); ++n) {
      double& weight = weights[stage][n] = 1;
      for (std::size_t other = 0; other < times.size(); ++other)
        if (other != n) weight *= (time - times[other]) / (times[n] - times[other]);
    }
    ++stage;
  }
  return weights;
}

} // namespace

double TimeStepper::estimate_device_bytes(const Config& config, DegreeRange degrees) {
  return (3.0 * config.unknowns.size() + config.unknowns.count_scalars()) * 2 * degrees.mode_count *
             config.get_coefficient_pitch() * sizeof(double) +
         InnerCore::estimate_device_bytes(config, degrees);
}

TimeStepper::TimeStepper(SpectralState& state) : state_(state), grid_passes_(state) {
  if (state.config.has_rotating_core() || state.config.has_conducting_core()) core_.emplace(state);
  exec::Device& device = state.context.device;
  for (exec::Buffer<double>& forcing : forcing_) {
    forcing = {device, state.count_coefficients()};
    device.fill(forcing.data(), 0, state.count_coefficients() * sizeof(double));
  }
  std::vector<int> degrees;
  for (int n = 0; n < state.degrees.size(); ++n)
    degrees.insert(degrees.end(), state.config.sphere.count_orders(state.degrees.begin + n), n);
  degrees_ = {device, degrees};
}

void TimeStepper::set_steady_forcing(const SteadyState& steady_state) {
  exec::Device& device = state_.context.device;
  std::vector<const double*> pointers;
  for (const Unknown& unknown : state_.config.unknowns) {
    const std::vector<double> source = steady_state.compute_source(unknown);
    pointers.push_back(source.empty() ? nullptr : sources_.emplace_back(device, source).data());
  }
  source_pointers_ = {device, pointers};
  coupled_walls_ = make_coupled_walls(state_, steady_state);
}

void TimeStepper::balance_coupled_walls() {
  if (coupled_walls_)
    coupled_walls_->enforce_on_state(state_.coefficients.data(), WallConstraints::steady_dt);
}

void TimeStepper::evaluate_forcing() {
  launch_forcing(0);
  fetch_stability_rate(1);
}

void TimeStepper::launch_forcing(int rate_index) {
  state_.radial.synthesise_radial(state_.coefficients.data(), state_.synthesis_profiles);
  state_.transform.select_maximum(rate_index);
  grid_passes_.evaluate_explicit_terms();
  state_.radial.project_galerkin(state_.projection_profiles, get_forcing(0));
  if (core_) core_->add_forcing(get_forcing(0));
}

int TimeStepper::fetch_stability_rate(int rate_count) {
  std::array<double, numerics::SphericalTransform::maximum_count> storage{};
  const std::span squared_rates = std::span(storage).first(rate_count);
  state_.transform.fetch_and_reset_maxima(squared_rates);
  state_.context.ranks.all_reduce(squared_rates, parallel::ReduceOp::max);
  int index = 0;
  while (index + 1 < rate_count && std::isfinite(squared_rates[index])) ++index;
  stability_rate_ = std::sqrt(squared_rates[index]);
  return index + 1;
}

CoefficientArrays TimeStepper::get_arrays(const double* previous, double* next) const {
  return {{state_.config.get_coefficient_pitch(), 2 * state_.degrees.mode_count,
           state_.config.unknowns.size()},
          state_.degrees.size(),
          degrees_.data(),
          state_.radial.get_decay_rates(),
          previous,
          next,
          {get_forcing(0), get_forcing(1), get_forcing(2)},
          source_pointers_.data()};
}

void TimeStepper::launch_advance(const double* previous, double* next, double dt,
                                 std::span<const double> times) {
  if (state_.count_unknown_coefficients() == 0) return;
  AdvanceCoefficients kernel{get_arrays(previous, next), dt};
  kernel.linear_weights =
      compute_extrapolation_weights(dt, times.first(std::min<std::size_t>(2, times.size())));
  kernel.quadratic_weights = compute_extrapolation_weights(dt, times);
  state_.context.device.run(kernel);
  if (dt == 0) return;
  if (coupled_walls_) coupled_walls_->enforce_on_state(next, dt);
  if (core_ && core_->momentum_constraint) core_->momentum_constraint->enforce_on_state(next, dt);
}

void TimeStepper::compute_tendency(double* tendency) const {
  if (state_.count_unknown_coefficients() == 0) return;
  state_.context.device.run(ComputeTendency{get_arrays(state_.coefficients.data(), tendency)});
  if (coupled_walls_) coupled_walls_->enforce_on_tendency(tendency);
  if (core_ && core_->momentum_constraint)
    core_->momentum_constraint->enforce_on_tendency(tendency);
}

void TimeStepper::rotate_forcing_history() { std::ranges::rotate(forcing_, forcing_.end() - 1); }

int TimeStepper::advance_steps(double dt, int step_count) {
  int completed_count = 0;
  while (completed_count < step_count) {
    const int group_size =
        std::min(step_count - completed_count, numerics::SphericalTransform::maximum_count);
    for (int n = 0; n < group_size; ++n) launch_step(dt, n);
    completed_count += fetch_stability_rate(group_size);
    if (!std::isfinite(stability_rate_)) break;
  }
  return completed_count;
}

void TimeStepper::launch_step(double dt, int rate_index) {
  double* coefficients_data = state_.coefficients.data();
  // Extrapolation far beyond the history amplifies its rounding errors and fast transients, so the
  // history is discarded if a restart increases dt by more than this factor.
  constexpr double max_step_ratio = 4;
  if (dt > max_step_ratio * history.steps[0]) history.valid_count = 0;
  const std::array times{0.0, -history.steps[0], -history.steps[0] - history.steps[1]};
  // Without history, a predictor step supplies the forcing at t + dt, which preserves the order.
  if (history.valid_count == 0) launch_advance(coefficients_data, get_forcing(1), 0, {});
  launch_advance(coefficients_data, coefficients_data, dt,
                 std::span(times).first(history.valid_count + 1));
  rotate_forcing_history();
  if (history.valid_count == 0) { // only in the first step of a group, so no rate is pending
    evaluate_forcing();
    launch_advance(get_forcing(2), coefficients_data, dt, std::array{dt, 0.0});
  }
  launch_forcing(rate_index);
  history = {std::min(history.valid_count + 1, 2), {dt, history.steps[0]}};
}

} // namespace barocline::shell
