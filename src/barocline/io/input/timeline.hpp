#pragma once

#include <barocline/core/calendar.hpp>
#include <barocline/io/input/dataset.hpp>

#include <cmath>

namespace barocline::io {

/// Times that differ by less than this are equal, in seconds.
inline constexpr double time_tolerance = 1e-5;

/// Maps the run's time, in seconds from its start, to dates.
struct TimeReference {
  Calendar calendar;
  double start = 0; ///< the date of time 0, in seconds from year 0
  /// Whether a mean that is dated at an end of its interval is moved to the centre.
  bool centres_interval_means = true;

  struct DecodedTime {
    double time;         ///< the run's time on the same date, or on the next date in its calendar
    double own_seconds;  ///< in the record's calendar
    bool is_in_calendar; ///< whether the run's calendar has the date
  };
  /// Decodes `time`, which is one of the times of `record`. Throws InputError.
  DecodedTime decode_time(const Record& record, const CfTime& time) const;
  /// The time at which the record's values apply. Throws InputError.
  DecodedTime decode_record_time(const Record& record) const;
  std::string format_time(double time) const { return calendar.format_time(start + time); }
};

/// The times of a series of records, in seconds. The record numbers of a periodic series are
/// unbounded.
class Timeline {
public:
  /// The time between two records. Before the first record and after the last, both numbers are
  /// equal.
  struct Interval {
    std::int64_t first = 0, second = 0;
    double begin = -HUGE_VAL, end = HUGE_VAL;

    bool operator==(const Interval&) const = default;
    /// The interpolation weight of the second record.
    double compute_weight(double time) const {
      return first == second ? 0 : (time - begin) / (end - begin);
    }
  };
  /// The time up to which the records cover the run without a gap, and a message that gives the
  /// cause.
  struct Coverage {
    double time = HUGE_VAL;
    std::string cause;
    bool is_gap = false;
  };

  /// One record that is valid at all times.
  Timeline() = default;
  /// A record at every multiple of `interval`.
  explicit Timeline(double interval) : times_{0}, period_(interval), spacing_(interval) {}
  /// Records at increasing `times`. Outside them, the first or last applies.
  explicit Timeline(std::vector<double> times, Coverage coverage);
  /// Sorts the records, and drops daily or more frequent ones on dates that the run's calendar
  /// lacks. A CF climatology of whole years always repeats. `max_gap` is in seconds; by default it
  /// follows from the median spacing. Throws InputError.
  Timeline(std::vector<Record>& records, const TimeReference& time_reference, bool repeats,
           std::optional<double> max_gap);

  bool is_steady() const { return times_.empty(); }
  Interval find_interval(double time) const;
  double get_time(std::int64_t number) const;
  std::size_t get_record_count() const { return std::max<std::size_t>(1, times_.size()); }
  /// The index of the stored record that has a record number.
  std::size_t get_record_index(std::int64_t number) const;
  /// The median interval between records, in seconds.
  double get_spacing() const { return spacing_; }
  const Coverage& get_coverage() const { return coverage_; }

private:
  /// Sets `times_`. Returns the interval after each record but the last, without the days that
  /// only one of the two calendars has.
  std::vector<double> sort_records(std::vector<Record>& records);
  void compute_period(const std::vector<Record>& records, bool repeats);
  void compute_coverage(const std::vector<Record>& records, const std::vector<double>& intervals,
                        std::optional<double> max_gap);

  TimeReference time_reference_;
  std::vector<double> times_;
  double period_ = 0; ///< s; 0 unless the series is periodic
  double spacing_ = HUGE_VAL;
  std::int64_t period_years_ = 0; ///< the period in calendar years; 0 unless it is an integer
  Coverage coverage_;
};

} // namespace barocline::io
