#include <barocline/models/ocean/time_step.hpp>

#include <fmt/format.h>

namespace barocline::ocean {

std::int64_t count_substeps(const ModelSetup& setup, double stability_rate, double dt) {
  constexpr double max_substep_count = 1e6;
  if (!(stability_rate * dt < max_substep_count))
    setup.config.time.dt.reject(fmt::format("expected a stability limit above {:.3g} s, got {:.3g} "
                                            "s; check the units of the velocities and of the mesh",
                                            dt / max_substep_count, 1 / stability_rate));
  return std::max<std::int64_t>(
      1, static_cast<std::int64_t>(std::ceil(std::max(
             stability_rate * dt, (dt - io::time_tolerance) / setup.min_record_interval))));
}

double compute_time_step(const ModelSetup& setup, double stability_rate, double time) {
  const TimeConfig& config = setup.config.time;
  const io::Timeline& timeline = setup.forcing.flow_timeline;
  if (const std::optional<double>& dt = *config.dt) return *dt;
  if (const auto& steps = *config.dt_by_record) {
    const io::Timeline::Interval interval = timeline.find_interval(time);
    return std::min(steps->at(timeline.get_record_index(interval.first)),
                    steps->at(timeline.get_record_index(interval.second)));
  }
  const double max_dt =
      std::min({*config.max_dt, setup.min_record_interval,
                config.max_dt.is_default ? setup.ecosystem.spec.max_time_step : HUGE_VAL});
  count_substeps(setup, stability_rate, std::min(max_dt, seconds_per_day));
  const double limit = std::min(max_dt, *config.cfl / stability_rate);
  // The step is the largest divisor of 86,400 s that also divides `time`, so that steps end at
  // record and output times. After a restart with another step, `time` is arbitrary. A steady flow
  // keeps one step for the whole run, and ignores `time`; any other first steps to a whole second.
  if (timeline.is_steady()) time = 0;
  else if (std::abs(time - std::round(time)) < io::time_tolerance) time = std::round(time);
  else if (limit >= 1) return std::ceil(time) - time;
  for (int dt = static_cast<int>(std::min(limit, seconds_per_day)); dt >= 1; --dt)
    if (static_cast<int>(seconds_per_day) % dt == 0 && std::fmod(time, dt) == 0) return dt;
  double dt = 0.5;
  while (dt > limit || (std::fmod(time, dt) != 0 && dt > limit / 1024)) dt /= 2;
  return dt;
}

std::string describe_time_step(const TimeConfig& config) {
  if (*config.dt || *config.dt_by_record)
    return fmt::format("given by {}, with substeps where it exceeds the stability limit",
                       *config.dt ? config.dt.key : config.dt_by_record.key);
  return fmt::format("adaptive, at Courant number {:g} or less", *config.cfl);
}

} // namespace barocline::ocean
