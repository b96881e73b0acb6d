#pragma once

#include <barocline/config/parameter_group.hpp>

namespace barocline::ocean {

/// The keys time.*. All durations are in s.
struct TimeConfig {
  io::Setting<std::optional<std::string>> start, calendar;
  io::Setting<double> cfl, max_dt;
  io::Setting<std::optional<std::vector<double>>> dt_by_record;
  // The engine declares these keys.
  io::Setting<std::optional<double>> dt, end;
  io::Setting<std::optional<std::int64_t>> step_count;
};

io::ParameterGroup<TimeConfig> make_time_parameters();

} // namespace barocline::ocean
