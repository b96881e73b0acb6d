#pragma once

#include <barocline/exec/timers.hpp>

#include <ostream>

namespace barocline::run {

struct Console {
  std::ostream& out;
  bool is_terminal = false;
};

/// Redraws a progress bar on a terminal. Otherwise, prints a line every 10% and every minute.
class Progress {
public:
  Progress(Console console, double completed_fraction);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `completed_fraction` is from 0 to 1, and `time` is the formatted model time.
  void update(double completed_fraction, std::int64_t step, const std::string& time);

private:
  Console console_;
  exec::Stopwatch stopwatch_;
  double initial_fraction_, reported_fraction_;
  double last_report_seconds_ = 0;
  bool is_bar_visible_ = false;
};

/// Formats a duration as "42 s", "3 min 05 s" or "2 h 10 min".
std::string format_wall_time(double seconds);

} // namespace barocline::run
