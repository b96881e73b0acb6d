#include <barocline/io/input/timeline.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace barocline::io {
namespace {

double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

} // namespace

TimeReference::DecodedTime TimeReference::decode_time(const Record& record,
                                                      const CfTime& time) const try {
  const Calendar own_calendar = time.calendar.empty() ? calendar : Calendar(time.calendar);
  const double own_seconds = time.decode(own_calendar);
  const Date date = own_calendar.to_date(own_seconds);
  return {calendar.clamp_date(date) - start, own_seconds, calendar.has_date(date)};
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", record.data.get_label(), error.what()));
}

TimeReference::DecodedTime TimeReference::decode_record_time(const Record& record) const {
  const Timestamp& timestamp = record.timestamp;
  CfTime time = timestamp.time;
  if (timestamp.is_off_centre && centres_interval_means)
    time.value = std::midpoint(timestamp.lower.value, timestamp.upper.value);
  return decode_time(record, time);
}

Timeline::Timeline(std::vector<double> times, Coverage coverage)
    : times_(std::move(times)), coverage_(std::move(coverage)) {
  std::vector<double> intervals(times_.size());
  std::adjacent_difference(times_.begin(), times_.end(), intervals.begin());
  if (intervals.size() > 1) spacing_ = compute_median({intervals.begin() + 1, intervals.end()});
}

Timeline::Timeline(std::vector<Record>& records, const TimeReference& time_reference, bool repeats,
                   std::optional<double> max_gap)
    : time_reference_(time_reference) {
  if (records.size() < 2) return;
  const std::vector<double> intervals = sort_records(records);
  spacing_ = compute_median(intervals);
  compute_period(records, repeats);
  compute_coverage(records, intervals, max_gap);
}

std::vector<double> Timeline::sort_records(std::vector<Record>& records) {
  struct Entry : TimeReference::DecodedTime {
    Record record;
  };
  std::vector<Entry> entries;
  entries.reserve(records.size());
  for (Record& record : records)
    entries.push_back({time_reference_.decode_record_time(record), std::move(record)});
  std::ranges::stable_sort(
      entries, {}, [](const Entry& entry) { return std::pair(entry.time, entry.own_seconds); });
  // A month lacks at most two days, so records further apart keep their order when they move.
  constexpr double max_dropped_spacing = 2 * 86400;
  const auto is_near = [&](std::size_t index, std::size_t other) {
    return other < entries.size() &&
           std::abs(entries[other].own_seconds - entries[index].own_seconds) <= max_dropped_spacing;
  };

  records.clear();
  std::vector<double> intervals;
  double previous_seconds = 0;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    Entry& entry = entries[index];
    if (!entry.is_in_calendar && (is_near(index, index - 1) || is_near(index, index + 1))) continue;
    if (!records.empty()) {
      const Record& previous = records.back();
      const double interval = entry.time - times_.back();
      if (interval == 0 || entry.record.timestamp.is_yearly != previous.timestamp.is_yearly)
        throw InputError(fmt::format(
            "{} and {}: expected {}", previous.data.get_label(), entry.record.data.get_label(),
            interval == 0
                ? "distinct times, got both for " + time_reference_.format_time(entry.time)
                : "one kind of series, got a climatology and a dated record"));
      intervals.push_back(entry.record.timestamp.time.calendar == previous.timestamp.time.calendar
                              ? std::min(interval, entry.own_seconds - previous_seconds)
                              : interval);
    }
    previous_seconds = entry.own_seconds;
    times_.push_back(entry.time);
    records.push_back(entry.record);
  }
  if (intervals.empty())
    throw InputError(
        fmt::format("{}: expected at least 2 records on dates of the {} calendar, got {}",
                    entries.front().record.data.get_label(), time_reference_.calendar.get_name(),
                    records.size()));
  return intervals;
}

void Timeline::compute_period(const std::vector<Record>& records, bool repeats) {
  const double year = time_reference_.calendar.get_mean_year_length();
  const double length = times_.back() - times_.front();
  const double year_count = std::round((length + spacing_) / year);
  // Months differ in length, so twelve median spacings differ slightly from a year.
  const bool is_whole_years =
      std::abs(length + spacing_ - year_count * year) < year / 100 && length < year_count * year;
  const Timestamp& timestamp = records.front().timestamp;
  if (timestamp.is_yearly) period_years_ = 1;
  else if (is_whole_years && (repeats || timestamp.is_climatology))
    period_years_ = static_cast<std::int64_t>(year_count);
  if (period_years_ > 0) period_ = static_cast<double>(period_years_) * year;
  else if (repeats) period_ = length + spacing_;
}

void Timeline::compute_coverage(const std::vector<Record>& records,
                                const std::vector<double>& intervals,
                                std::optional<double> max_gap) {
  // A mean covers its bounds, and any other record half a spacing on each side.
  const auto compute_extent = [&](std::size_t index, CfTime Timestamp::* bound) {
    const Timestamp& timestamp = records[index].timestamp;
    return timestamp.has_bounds()
               ? std::abs(time_reference_.decode_time(records[index], timestamp.*bound).time -
                          times_[index])
               : spacing_ / 2;
  };
  const auto describe_record = [&](std::size_t index) {
    return fmt::format("{} ({})", time_reference_.format_time(times_[index]),
                       records[index].data.get_label());
  };
  const bool repeats = period_ > 0;
  if (!repeats && times_.front() - compute_extent(0, &Timestamp::lower) > time_tolerance) {
    coverage_ = {-HUGE_VAL, fmt::format("the run starts on {}, before the first record, {}",
                                        time_reference_.format_time(0), describe_record(0))};
    return;
  }
  const std::size_t last = times_.size() - 1;
  for (std::size_t index = 0; index < last; ++index) {
    const double expected_interval =
        compute_extent(index, &Timestamp::upper) + compute_extent(index + 1, &Timestamp::lower);
    if (intervals[index] <= max_gap.value_or(1.45 * expected_interval) ||
        (!repeats && times_[index + 1] <= 0))
      continue;
    coverage_ = {
        repeats || times_[index] < 0 ? -HUGE_VAL : times_[index],
        fmt::format(
            "records are missing between {} and {}; to allow the gap, set forcing.longest_gap",
            describe_record(index), describe_record(index + 1)),
        true};
    return;
  }
  if (!repeats)
    coverage_ = {times_.back() + compute_extent(last, &Timestamp::upper),
                 fmt::format("the last record is {}; add files, reduce time.end, or set repeat",
                             describe_record(last))};
}

std::size_t Timeline::get_record_index(std::int64_t number) const {
  const auto count = static_cast<std::int64_t>(get_record_count());
  return (number % count + count) % count;
}

double Timeline::get_time(std::int64_t number) const {
  if (is_steady()) return 0;
  const double first = times_[get_record_index(number)];
  const std::int64_t cycle =
      (number - static_cast<std::int64_t>(get_record_index(number))) / std::ssize(times_);
  if (period_years_ == 0) return first + static_cast<double>(cycle) * period_;
  return time_reference_.calendar.add_years(time_reference_.start + first, cycle * period_years_) -
         time_reference_.start;
}

Timeline::Interval Timeline::find_interval(double time) const {
  if (is_steady()) return {};
  time += time_tolerance;
  const std::int64_t count = std::ssize(times_);
  std::int64_t low = 0;
  std::int64_t high = count - 1;
  if (period_ > 0) {
    const auto cycle = static_cast<std::int64_t>(std::floor((time - times_.front()) / period_));
    low = (cycle - 1) * count;
    high = (cycle + 2) * count;
  } else if (time < times_.front()) {
    return {0, 0, -HUGE_VAL, times_.front()};
  } else if (time >= times_.back()) {
    return {high, high, times_.back(), HUGE_VAL};
  }
  while (high - low > 1) {
    const std::int64_t middle = low + (high - low) / 2;
    (this->get_time(middle) <= time ? low : high) = middle;
  }
  return {low, high, this->get_time(low), this->get_time(high)};
}

} // namespace barocline::io
