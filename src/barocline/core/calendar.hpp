#pragma once
// Dates in the calendars of climate models.

#include <cstdint>
#include <string>
#include <string_view>

namespace barocline::io {

struct Date {
  int year = 1, month = 1, day = 1;
  double second = 0; ///< since midnight
};

/// Reads "2020-01-04", "2020-1-4T12:00Z", "2020/01/04 12:00:00", "20200104-12:00:00",
/// "1900-JAN-01" and the like. Throws InputError.
Date parse_date(std::string_view text);

/// Counts seconds from the start of year 0. "gregorian" is proleptic, as NEMO's calendar is, and
/// "standard" is Julian before 15 October 1582. These two and "julian" share their origin.
class Calendar {
public:
  Calendar() = default;
  /// `name` is a CF calendar name. Throws InputError.
  explicit Calendar(std::string_view name);

  bool operator==(const Calendar&) const = default;
  std::string get_name() const;
  /// In seconds.
  double get_mean_year_length() const;
  /// CF's standard and Julian calendars number the year before 1 as -1.
  bool has_year_zero() const { return kind_ != Kind::standard && kind_ != Kind::julian; }
  /// The proleptic Gregorian calendar if this one equals it after the time `start`; else this one.
  Calendar simplify_from(double start) const;
  bool has_date(const Date& date) const;

  /// Seconds since the start of year 0. Throws InputError if the calendar lacks `date`.
  double to_seconds(const Date& date) const;
  /// As `to_seconds`, but a nonexistent day becomes the start of the next existing day.
  double clamp_date(const Date& date) const;
  Date to_date(double seconds) const;
  /// Formats `seconds` since the start of year 0 as "2020-01-04 12:00:00".
  std::string format_time(double seconds) const;
  /// Adds `years` to the date. A nonexistent 29 February becomes the start of 1 March.
  double add_years(double seconds, std::int64_t years) const;
  /// Adds `month_count` to the date. Its fraction is relative to the month that it falls in.
  double add_months(double seconds, double month_count) const;

private:
  enum class Kind : std::uint8_t { gregorian, no_leap, days_360, all_leap, julian, standard };

  /// Days from the start of year 0 to the start of `month`; month 13 is January of the next year.
  std::int64_t count_days_before(int year, int month) const;
  /// Whether it is October 1582 of the standard calendar, which lacks the days 5 to 14.
  bool is_reform_month(const Date& date) const;

  Kind kind_ = Kind::gregorian;
};

} // namespace barocline::io
