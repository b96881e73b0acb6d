#include <barocline/models/ocean/time_config.hpp>

namespace barocline::ocean {

io::ParameterGroup<TimeConfig> make_time_parameters() {
  return {
      {&TimeConfig::start,
       {.name = "time.start",
        .may_change_on_restart = true,
        .help = "Start date of the run, such as 2020-01-31. If not set, the start of the averaging "
                "period of the first forcing record."}},
      {&TimeConfig::calendar,
       {.name = "time.calendar",
        .choices = {"gregorian", "noleap", "360_day", "standard", "julian", "all_leap"},
        .may_change_on_restart = true,
        .help = "Calendar of the run; the calendar of the forcing if not set."}},
      {&TimeConfig::cfl,
       {.name = "time.cfl",
        .fallback = "0.9",
        .range = {0, 1, true},
        .may_change_on_restart = true,
        .help = "Maximum adaptive time step, as a fraction of the stability limit of advection and "
                "lateral diffusion."}},
      {&TimeConfig::dt_by_record,
       {.name = "time.dt_by_record",
        .unit = "s",
        .range = io::positive,
        .replaces = "time.dt",
        .may_change_on_restart = true,
        .help = "A fixed time step for each record of the velocities, like OGSTM's DELTA_T. "
                "Between two records, the shorter of their steps applies."}},
      {&TimeConfig::max_dt,
       {.name = "time.max_dt",
        .type = io::Type::duration,
        .unit = "s",
        .fallback = "6h",
        .range = {1e-3, 86400},
        .may_change_on_restart = true,
        .help = "Upper bound on the adaptive time step; at most one day. With BFM, the "
                "default bound is 30 minutes."}},
      {&TimeConfig::dt, "time.dt"},
      {&TimeConfig::end, "time.end"},
      {&TimeConfig::step_count, "time.steps"},
  };
}

} // namespace barocline::ocean
