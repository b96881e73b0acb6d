#pragma once
// The time of each record of a NetCDF variable: CF sections 4.4, 5, 7.1 and 7.4.

#include <barocline/core/calendar.hpp>
#include <barocline/io/netcdf/cf_variable.hpp>

namespace barocline::io {

/// A time as a file stores it. It is decoded only on use, so a steady field may have any time.
struct CfTime {
  std::string units;    ///< empty if there is no time coordinate
  std::string calendar; ///< a name for `Calendar`; empty if it is that of the run
  double value = 0;

  /// Seconds from year 0 in its own calendar. Throws InputError.
  double decode(const Calendar& own_calendar) const;
};

struct RecordTime {
  CfTime time; ///< of the variable's own time coordinate
  /// Of the record dimension, which all variables of a file share.
  CfTime shared_time;
  /// The interval that the record covers; both equal `time` if the file gives none.
  CfTime lower, upper;
  /// Whether it is a mean whose time is an end of its interval, not the centre, as in CESM.
  bool is_off_centre = false;
  bool is_climatology = false;

  bool has_bounds() const { return lower.value < upper.value; }
};

/// Returns one time for each record of `variable`. Throws InputError.
std::vector<RecordTime> read_record_times(const CfVariable& variable);

} // namespace barocline::io
