#include <barocline/io/netcdf/time_units.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/units.hpp>

#include <fmt/format.h>
#include <map>
#include <regex>

namespace barocline::io {
namespace {

constexpr std::size_t max_time_units_length = 128;

/// The interval and the reference date, in lower case.
std::optional<std::pair<std::string, std::string>> split_time_units(std::string_view units) {
  static const std::regex pattern(R"((\S.*?)(?:\s+(?:since|after|from|ref)\s+|\s*@\s*)(.+))");
  const std::string text = to_lower_case(trim(units));
  std::smatch match;
  if (text.size() > max_time_units_length || !std::regex_match(text, match, pattern)) return {};
  return std::pair{match.str(1), match.str(2)};
}

/// Removes a time zone from the end of a date, and returns its offset from UTC in seconds.
double extract_zone_offset(std::string& date) {
  // A minus sign directly after a date separates its fields, or the date from the time.
  static const std::regex offset(
      R"((.+(?=\+)|.*(?:[:t]\d[\d.]*| |utc|gmt| \d\d?))([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?)");
  static const std::regex zone_name(R"(\s*(z|utc|gmt|ut)\s*$)");
  date = std::regex_replace(date, zone_name, "");
  std::smatch match;
  if (!std::regex_match(date, match, offset)) return 0;
  const double seconds =
      (match.str(2) == "-" ? -60 : 60) *
      (60 * require_number(match.str(3)) + parse_number<double>(match.str(4)).value_or(0));
  date = std::regex_replace(match.str(1), zone_name, "");
  return seconds;
}

/// Accepts more than `parse_date`, because here the year always comes first: any year, missing
/// fields, packed times, and Ferret's "15-jan-1901".
Date parse_reference_date(std::string text) {
  static const std::vector<std::pair<std::regex, const char*>> rules{
      {std::regex(R"(^(\d\d?)-([a-z]{3})-(\d{4}))"), "$3-$2-$1"},
      {std::regex(R"(^(\d{4})(\d\d)(\d\d)t?(?=\d|$| ))"), "$1-$2-$3 "},
      {std::regex(R"(([ t]\d\d)(\d\d)(\d\d)?$)"), "$1:$2:$3"},
      {std::regex(R"([:.]$)"), ""},
      {std::regex(R"(^(\d{1,4})$)"), "$1-1"},
      {std::regex(R"(^(\d{1,4}-\d\d?)$)"), "$1-1"}};
  static const std::regex year_first(R"(([+-]?\d{1,5})([-/.].*))");
  for (const auto& [pattern, replacement] : rules)
    text = std::regex_replace(std::string(trim(text)), pattern, replacement);
  std::smatch match;
  if (!std::regex_match(text, match, year_first)) return parse_date(text);
  Date date = parse_date("2000" + match.str(2));
  date.year = static_cast<int>(require_number(match.str(1)));
  return date;
}

} // namespace

bool has_reference_date(std::string_view units) { return split_time_units(units).has_value(); }

TimeUnits::TimeUnits(std::string_view units) try {
  static const std::map<std::string, double> month_counts{{"month", 1}, {"months", 1}, {"mon", 1},
                                                          {"year", 12}, {"years", 12}, {"yr", 12},
                                                          {"yrs", 12}};
  // These need no database, and UDUNITS lacks the abbreviations that cftime accepts.
  static const std::map<std::string, double> second_counts{
      {"seconds", 1},  {"hours", 3600},    {"days", 86400},     {"msec", 1e-3},
      {"msecs", 1e-3}, {"millisec", 1e-3}, {"millisecs", 1e-3}, {"microsecs", 1e-6}};
  auto [interval, date] = split_time_units(units).value_or(std::pair("", ""));
  zone_offset_ = extract_zone_offset(date);
  reference_ = parse_reference_date(date);
  if (month_counts.contains(interval)) months_per_unit_ = month_counts.at(interval);
  else if (second_counts.contains(interval)) seconds_per_unit_ = second_counts.at(interval);
  else if (const auto conversion = find_conversion(interval, "s"))
    seconds_per_unit_ = conversion->scale;
  else throw InputError("unknown interval");
} catch (const InputError&) {
  throw InputError(fmt::format(
      R"(expected time units such as "seconds since 1900-01-01 00:00:00", got "{}")", units));
}

double TimeUnits::decode(double value, const Calendar& calendar) const {
  if (!std::isfinite(value)) throw InputError("time: expected a finite value, got a missing one");
  Date reference = reference_;
  if (reference.year < 0 && !calendar.has_year_zero()) ++reference.year;
  const double start = calendar.to_seconds(reference);
  return (months_per_unit_ > 0 ? calendar.add_months(start, value * months_per_unit_)
                               : start + value * seconds_per_unit_) -
         zone_offset_;
}

} // namespace barocline::io
