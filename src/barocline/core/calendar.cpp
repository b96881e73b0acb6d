#include <barocline/core/calendar.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>
#include <regex>

namespace barocline::io {
namespace {

constexpr double seconds_per_day = 86400;
constexpr int max_year = 30000;
constexpr Date first_gregorian_date{1582, 10, 15};
constexpr int last_julian_day = 4, reform_day_count = 10;

int parse_month(const std::string& text) {
  if (const auto number = parse_number<int>(text)) return *number;
  const std::size_t position =
      std::string_view("jan feb mar apr may jun jul aug sep oct nov dec").find(text);
  return position == std::string_view::npos ? 0 : static_cast<int>(position / 4 + 1);
}

} // namespace

Date parse_date(std::string_view text) {
  static const std::regex pattern(
      R"((?:(\d{4})(\d\d)(\d\d)|(\d{4}|\d(?=-\d\d?-))[-/.](\d\d?|[a-z]{3})[-/.](\d\d?)))"
      R"((?:(?: +|[t_-])(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d+)?))?)?)? *(?:z|utc|[+-]?00?:?00)?)");
  constexpr std::size_t max_length = 64;
  const std::string normalised = to_lower_case(trim(text));
  std::smatch parts;
  if (normalised.size() <= max_length && std::regex_match(normalised, parts, pattern)) {
    const auto get_number = [&](int part) {
      return parse_number<double>(parts.str(part)).value_or(0);
    };
    const int first = parts[1].matched ? 1 : 4;
    if (get_number(7) <= 24 && get_number(8) < 60 && get_number(9) < 60)
      return {static_cast<int>(get_number(first)), parse_month(parts.str(first + 1)),
              static_cast<int>(get_number(first + 2)),
              get_number(7) * 3600 + get_number(8) * 60 + get_number(9)};
  }
  throw InputError(fmt::format(
      R"(expected a date in UTC with the year first, such as "2020-01-31" or "2020-01-31 12:00:00", got "{}")",
      text));
}

Calendar::Calendar(std::string_view name) {
  static const std::map<std::string, Kind> kinds{
      {"gregorian", Kind::gregorian}, {"proleptic_gregorian", Kind::gregorian},
      {"tai", Kind::gregorian},       {"utc", Kind::gregorian},
      {"standard", Kind::standard},   {"julian", Kind::julian},
      {"noleap", Kind::no_leap},      {"no_leap", Kind::no_leap},
      {"365_day", Kind::no_leap},     {"365d", Kind::no_leap},
      {"all_leap", Kind::all_leap},   {"366_day", Kind::all_leap},
      {"360_day", Kind::days_360},    {"360d", Kind::days_360}};
  const auto kind = kinds.find(to_lower_case(trim(name)));
  if (kind == kinds.end())
    throw InputError(fmt::format("expected the calendar standard, gregorian, proleptic_gregorian, "
                                 "julian, noleap, all_leap or 360_day, got \"{}\"",
                                 name));
  kind_ = kind->second;
}

std::string Calendar::get_name() const {
  return std::array{"proleptic_gregorian", "noleap", "360_day", "all_leap", "julian", "standard"}
      .at(static_cast<std::size_t>(kind_));
}

double Calendar::get_mean_year_length() const {
  return std::array{365.2425, 365.0, 360.0, 366.0, 365.25, 365.2425}.at(
             static_cast<std::size_t>(kind_)) *
         seconds_per_day;
}

Calendar Calendar::simplify_from(double start) const {
  return kind_ == Kind::standard && start >= to_seconds(first_gregorian_date) ? Calendar() : *this;
}

std::int64_t Calendar::count_days_before(int year, int month) const {
  constexpr std::array common_year{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
  if (kind_ == Kind::days_360) return std::int64_t{360} * year + std::int64_t{30} * (month - 1);
  // The years from 0 whose February has passed, and the multiples of `period` among them.
  const int year_count = year + (month > 2 ? 1 : 0);
  const auto count_multiples = [&](double period) {
    return static_cast<std::int64_t>(std::ceil(year_count / period));
  };
  const std::int64_t days = std::int64_t{365} * year + common_year.at(month - 1);
  if (kind_ == Kind::no_leap) return days;
  if (kind_ == Kind::all_leap) return days + year_count;
  const bool is_before_reform =
      12 * year + month <= 12 * first_gregorian_date.year + first_gregorian_date.month;
  // The Julian year 0 starts two days before the Gregorian one.
  if (kind_ == Kind::julian || (kind_ == Kind::standard && is_before_reform))
    return days + count_multiples(4) - 2;
  return days + count_multiples(4) - count_multiples(100) + count_multiples(400);
}

bool Calendar::is_reform_month(const Date& date) const {
  return kind_ == Kind::standard && date.year == first_gregorian_date.year &&
         date.month == first_gregorian_date.month;
}

bool Calendar::has_date(const Date& date) const {
  if (date.month < 1 || date.month > 12 || date.day < 1) return false;
  if (is_reform_month(date))
    return date.day <= last_julian_day || (date.day >= first_gregorian_date.day && date.day <= 31);
  return date.day <=
         count_days_before(date.year, date.month + 1) - count_days_before(date.year, date.month);
}

double Calendar::clamp_date(const Date& date) const {
  double seconds_in_month = (date.day - 1) * seconds_per_day + date.second;
  if (is_reform_month(date) && date.day > last_julian_day)
    seconds_in_month = std::max(last_julian_day * seconds_per_day,
                                seconds_in_month - reform_day_count * seconds_per_day);
  return std::min(static_cast<double>(count_days_before(date.year, date.month)) * seconds_per_day +
                      seconds_in_month,
                  static_cast<double>(count_days_before(date.year, date.month + 1)) *
                      seconds_per_day);
}

double Calendar::to_seconds(const Date& date) const {
  if (!has_date(date))
    throw InputError(fmt::format("expected a date of the {} calendar, got {:04}-{:02}-{:02}",
                                 get_name(), date.year, date.month, date.day));
  return clamp_date({date.year, date.month, date.day}) + date.second;
}

Date Calendar::to_date(double seconds) const {
  if (!(std::abs(seconds) < max_year * get_mean_year_length()))
    throw InputError(
        fmt::format("expected a date within {} years of year 0, got {:g} s", max_year, seconds));
  const auto days = static_cast<std::int64_t>(std::floor(seconds / seconds_per_day));
  Date date{static_cast<int>(std::floor(seconds / get_mean_year_length())) + 2, 12};
  while (count_days_before(date.year, 1) > days) --date.year;
  while (count_days_before(date.year, date.month) > days) --date.month;
  date.day = static_cast<int>(days - count_days_before(date.year, date.month)) + 1;
  if (is_reform_month(date) && date.day > last_julian_day) date.day += reform_day_count;
  date.second = seconds - static_cast<double>(days) * seconds_per_day;
  return date;
}

std::string Calendar::format_time(double seconds) const {
  const Date rounded = to_date(std::round(seconds));
  const auto second = static_cast<int>(rounded.second);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", rounded.year, rounded.month,
                     rounded.day, second / 3600, second / 60 % 60, second % 60);
}

double Calendar::add_years(double seconds, std::int64_t years) const {
  Date later = to_date(seconds);
  later.year = static_cast<int>(std::clamp<std::int64_t>(later.year + years, -max_year, max_year));
  return clamp_date(later);
}

double Calendar::add_months(double seconds, double month_count) const {
  const Date start = to_date(seconds);
  const double month_index = std::clamp(12.0 * start.year + start.month - 1 + month_count,
                                        -13.0 * max_year, 13.0 * max_year);
  const auto get_seconds = [&](double index) {
    const double year = std::floor(index / 12);
    return clamp_date(
        {static_cast<int>(year), static_cast<int>(index - 12 * year) + 1, start.day, start.second});
  };
  const double start_index = std::floor(month_index);
  return std::lerp(get_seconds(start_index), get_seconds(start_index + 1),
                   month_index - start_index);
}

} // namespace barocline::io
