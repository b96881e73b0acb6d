#pragma once

#include <barocline/diagnostics/output_stream.hpp>
#include <barocline/run/clock.hpp>

#include <limits>
#include <utility>

namespace barocline::run {

/// Tracks the next time of a schedule that a clock has not reached. Times are in seconds.
class OutputTimer {
public:
  /// `clock` must outlive the timer.
  OutputTimer(const Clock& clock, diagnostics::OutputSchedule schedule)
      : clock_(clock), schedule_(std::move(schedule)) {
    schedule_next();
  }

  /// Infinite if nothing more is due. A step count is converted with the clock's current dt.
  double get_next_time() const {
    if (schedule_.steps == 0) return next_time_;
    return std::min(next_time_, clock_.get_time(next_step_ - clock_.get_step()));
  }

  /// For a schedule of listed times: the one before the next time, or else the schedule's start.
  double get_previous_time() const {
    const auto next = std::ranges::lower_bound(schedule_.times, next_time_);
    return next == schedule_.times.begin() ? schedule_.start : *std::prev(next);
  }

  /// If the clock has reached the next time, returns that time and schedules the following one.
  std::optional<double> consume_due_time() {
    const double due_time = get_next_time();
    if (!clock_.has_reached(due_time)) return {};
    schedule_next();
    return due_time;
  }

private:
  void schedule_next() {
    const auto& [interval, start, times, steps, step_offset] = schedule_;
    const auto listed =
        std::ranges::partition_point(times, [&](double time) { return clock_.has_reached(time); });
    next_time_ = listed != times.end()
                     ? *listed
                     : clock_.compute_next_multiple(
                           interval.value_or(std::numeric_limits<double>::infinity()), start);
    if (steps > 0)
      next_step_ = ((clock_.get_step() + step_offset) / steps + 1) * steps - step_offset;
  }

  const Clock& clock_;
  diagnostics::OutputSchedule schedule_;
  double next_time_ = 0;
  std::int64_t next_step_ = 0;
};

} // namespace barocline::run
