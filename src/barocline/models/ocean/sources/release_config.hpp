#pragma once

#include <barocline/config/parameter_group.hpp>
#include <barocline/io/input/field_input.hpp>

namespace barocline::ocean {

/// A key whose value is a function of time. It is read once the run's start date is known, which
/// may come from the forcing.
struct SeriesKey : io::KeyOrigin {
  SeriesKey() = default;
  SeriesKey(const io::Case& settings, const std::string& name)
      : KeyOrigin(settings.get_origin(name)) {}

  static void append_keys(io::Schema& schema, io::Key key) {
    key.variables = "t";
    io::FieldInput::append_keys(schema, std::move(key));
  }
};

/// One table [releases.<name>] or [rivers.<name>]: a point source.
struct ReleaseConfig {
  io::Setting<std::string> tracer;
  io::Setting<double> lon, lat;           ///< in degrees; in m on a plane
  io::Setting<double> depth;              ///< in m
  io::Setting<double> amount;             ///< in tracer units times m3; 0 if not set
  SeriesKey rate;                         ///< in tracer units times m3/s; a river's `load`
  SeriesKey discharge, concentration;     ///< their product replaces `rate`
  double start = 0;                       ///< in s
  io::Setting<std::optional<double>> end; ///< in s

  bool has_rate() const { return !rate.is_default || !discharge.is_default; }
};

io::ParameterGroup<ReleaseConfig> make_release_parameters();
io::ParameterGroup<ReleaseConfig> make_river_parameters();

/// Throws InputError if the keys of a table do not fit together.
void validate_release(const ReleaseConfig& release);

} // namespace barocline::ocean
