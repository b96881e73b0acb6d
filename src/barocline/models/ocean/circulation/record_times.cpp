#include <barocline/models/ocean/circulation/record_times.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/io/netcdf/time_units.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean {
namespace {

/// Record times that differ by at most this are equal, in s.
constexpr double record_time_tolerance = 60;

/// Calls `action`, and attributes any InputError to `key`.
template <class Action> void attribute_errors(const io::KeyOrigin& key, const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    key.reject(error.what());
  }
}

} // namespace

io::TimeReference find_time_reference(const TimeConfig& config, TimeInterpolation interpolation,
                                      std::span<const std::vector<io::Record>> all_records) {
  const auto dated = std::ranges::find_if(all_records, [](const auto& records) {
    return !records.empty() && io::has_reference_date(records.front().timestamp.time.units);
  });
  const bool has_dates = dated != all_records.end();
  io::TimeReference reference{.centres_interval_means = interpolation == TimeInterpolation::linear};
  attribute_errors(config.calendar, [&] {
    const std::string name =
        config.calendar->value_or(has_dates ? dated->front().timestamp.time.calendar : "");
    if (!name.empty()) reference.calendar = io::Calendar(name);
  });
  attribute_errors(config.start, [&] {
    if (*config.start || !has_dates || dated->front().timestamp.is_yearly) {
      reference.start =
          reference.calendar.to_seconds(io::parse_date(config.start->value_or("2000-01-01")));
      return;
    }
    double min_time = HUGE_VAL;
    for (const io::Record& record : *dated)
      min_time = std::min(min_time, reference.decode_time(record, record.timestamp.lower).time);
    reference.start = min_time;
  });
  reference.start = std::round(reference.start);
  reference.calendar = reference.calendar.simplify_from(reference.start);
  return reference;
}

bool has_same_times(const MeshInput& first, const MeshInput& second) {
  const io::Timeline& timeline = first.get_timeline();
  const auto is_same = [&](std::int64_t number) {
    return std::abs(timeline.get_time(number) - second.get_timeline().get_time(number)) <=
           record_time_tolerance;
  };
  return timeline.get_record_count() == second.get_timeline().get_record_count() &&
         std::ranges::all_of(std::views::iota(std::size_t{0}, timeline.get_record_count()),
                             is_same);
}

void check_matching_records(const io::Case& settings, const io::TimeReference& time_reference,
                            const MeshInput& first, const MeshInput& second) {
  if (has_same_times(first, second)) return;
  for (std::size_t n = 0; n < std::max(first.get_records().size(), second.get_records().size());
       ++n) {
    const auto get_time = [&](const MeshInput& input) {
      if (n >= input.get_records().size()) return HUGE_VAL;
      const io::Record& record = input.get_records()[n];
      return time_reference.decode_time(record, record.timestamp.shared_time).time;
    };
    if (std::abs(get_time(first) - get_time(second)) <= record_time_tolerance) continue;
    const bool is_first_complete = get_time(first) < get_time(second);
    const MeshInput& complete = is_first_complete ? first : second;
    const MeshInput& incomplete = is_first_complete ? second : first;
    settings.reject(incomplete.get_key(),
                    fmt::format("expected a record of {} for {}, to match {}, got none",
                                incomplete.get_records().front().data.name,
                                time_reference.format_time(get_time(complete)),
                                complete.get_records()[n].data.get_label()));
  }
}

} // namespace barocline::ocean
