#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

namespace barocline::run {

/// Model time in seconds. It is computed from the last change of dt, so rounding errors do not
/// accumulate, and it does not depend on how steps are grouped into batches.
class Clock {
public:
  struct State {
    std::int64_t step = 0;
    double dt = 0;
    std::int64_t base_step = 0; ///< the step at which dt last changed
    double base_time = 0;
    double base_error = 0; ///< the rounding error of `base_time`
  };

  Clock() = default;
  explicit Clock(const State& state) : state_(state) {}

  /// The state as attributes of a checkpoint.
  using Attributes = std::map<std::string, double>;
  static Clock from_attributes(const Attributes& attributes) {
    return Clock({static_cast<std::int64_t>(attributes.at("step")), attributes.at("dt"),
                  static_cast<std::int64_t>(attributes.at("base_step")), attributes.at("base_time"),
                  attributes.at("base_error")});
  }
  Attributes to_attributes() const {
    return {{"step", static_cast<double>(state_.step)},
            {"dt", state_.dt},
            {"base_step", static_cast<double>(state_.base_step)},
            {"base_time", state_.base_time},
            {"base_error", state_.base_error}};
  }

  std::int64_t get_step() const { return state_.step; }
  double dt() const { return state_.dt; }

  /// The time after `step_offset` more steps.
  double get_time(std::int64_t step_offset = 0) const {
    return state_.base_time + compute_time_since_base(step_offset);
  }

  void advance(std::int64_t steps) { state_.step += steps; }

  void set_dt(double dt) {
    if (dt == state_.dt) return;
    const double current_time = get_time();
    state_ = {get_step(), dt, get_step(), current_time,
              compute_time_since_base(0) - (current_time - state_.base_time)};
  }

  /// Whether two times differ only by rounding.
  static bool is_same_time(double a, double b) {
    return std::abs(a - b) <= relative_tolerance * std::abs(b);
  }

  bool has_reached(double target) const { return get_time() >= target * (1 - relative_tolerance); }

  /// The maximum number of steps that does not exceed `target`.
  std::int64_t count_steps_within(double target) const {
    return to_step_count(std::floor((target * (1 + relative_tolerance) - get_time()) / dt()));
  }

  /// The minimum number of steps that reaches `target`.
  std::int64_t count_steps_to_reach(double target) const {
    return to_step_count(std::ceil((target * (1 - relative_tolerance) - get_time()) / dt()));
  }

  /// The smallest time `start` + n * `interval`, with n >= 1, that the clock has not reached.
  double compute_next_multiple(double interval, double start = 0) const {
    const double elapsed = std::max(0.0, get_time() / (1 - relative_tolerance) - start);
    return start + (std::floor(elapsed / interval) + 1) * interval;
  }

private:
  static constexpr double relative_tolerance = 1e-13;

  static std::int64_t to_step_count(double steps) {
    return static_cast<std::int64_t>(std::clamp(steps, 0.0, 1e18));
  }
  double compute_time_since_base(std::int64_t step_offset) const {
    return static_cast<double>(get_step() + step_offset - state_.base_step) * dt() +
           state_.base_error;
  }

  State state_;
};

} // namespace barocline::run
