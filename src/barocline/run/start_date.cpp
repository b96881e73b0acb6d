#include <barocline/core/calendar.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/run/start_date.hpp>

namespace barocline::run {

io::Key declare_start_date() {
  return {.name = "time.start",
          .type = io::Type::text,
          .may_change_on_restart = true,
          .format_1_value = "2000-01-01 00:00:00",
          .help =
              "Date and time of t = 0, in UTC, such as 2020-06-01 06:00. It dates the output, and "
              "is required for input with dates. If not set, the output starts on 2000-01-01."};
}

io::Epoch parse_start_date(const StartDate& start_date) try {
  const io::Calendar calendar;
  if (!*start_date) return {};
  return {calendar.format_time(calendar.to_seconds(io::parse_date(**start_date)))};
} catch (const InputError& error) {
  start_date.reject(error.what());
}

} // namespace barocline::run
