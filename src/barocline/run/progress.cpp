#include <barocline/run/progress.hpp>

#include <cmath>
#include <fmt/format.h>

namespace barocline::run {

std::string format_wall_time(double seconds) {
  const std::int64_t rounded_seconds = std::llround(std::min(seconds, 1e15));
  if (rounded_seconds < 60) return fmt::format("{} s", rounded_seconds);
  if (rounded_seconds < 3600)
    return fmt::format("{} min {:02} s", rounded_seconds / 60, rounded_seconds % 60);
  return fmt::format("{} h {:02} min", rounded_seconds / 3600, rounded_seconds % 3600 / 60);
}

Progress::Progress(Console console, double completed_fraction)
    : console_(console), initial_fraction_(completed_fraction),
      reported_fraction_(completed_fraction) {}

Progress::~Progress() {
  if (is_bar_visible_)
    console_.out << std::endl; // NOLINT(performance-avoid-endl): errors may follow
}

void Progress::update(double completed_fraction, std::int64_t step, const std::string& time) {
  const double elapsed_seconds = stopwatch_.get_elapsed_seconds();
  const bool has_passed_decile =
      std::floor(10 * completed_fraction) > std::floor(10 * reported_fraction_);
  if (!has_passed_decile &&
      elapsed_seconds - last_report_seconds_ < (console_.is_terminal ? 0.1 : 60))
    return;
  last_report_seconds_ = elapsed_seconds;
  reported_fraction_ = completed_fraction;

  const double remaining_seconds =
      completed_fraction == initial_fraction_
          ? 0
          : elapsed_seconds * (1 - completed_fraction) / (completed_fraction - initial_fraction_);
  const std::string status =
      fmt::format("{:3.0f}%  step {}  t = {}  {} left", std::floor(100 * completed_fraction), step,
                  time, format_wall_time(remaining_seconds));
  if (console_.is_terminal) {
    constexpr int width = 20;
    const std::string filled(static_cast<std::size_t>(width * completed_fraction), '#');
    console_.out << fmt::format("\r[{:.<{}}] {}\x1b[K", filled, width, status);
    is_bar_visible_ = true;
  } else {
    console_.out << status << '\n';
  }
  console_.out.flush();
}

} // namespace barocline::run
