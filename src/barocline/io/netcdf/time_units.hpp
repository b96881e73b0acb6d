#pragma once
// The units of a CF time coordinate, such as "hours since 1950-01-01 00:00:00 +01:00".

#include <barocline/core/calendar.hpp>

namespace barocline::io {

/// Whether units have the form "<interval> since <date>", valid or not.
bool has_reference_date(std::string_view units);

class TimeUnits {
public:
  /// Throws InputError.
  explicit TimeUnits(std::string_view units);

  /// Seconds from year 0, in UTC. Months and years are those of the calendar. Throws InputError.
  double decode(double value, const Calendar& calendar) const;

private:
  Date reference_;
  double zone_offset_ = 0;                            ///< seconds ahead of UTC
  double seconds_per_unit_ = 0, months_per_unit_ = 0; ///< one of them is 0
};

} // namespace barocline::io
