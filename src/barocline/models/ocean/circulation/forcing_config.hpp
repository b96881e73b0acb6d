#pragma once

#include <barocline/config/parameter_group.hpp>
#include <barocline/io/input/field_input.hpp>
#include <barocline/models/ocean/inputs/mesh_input.hpp>

namespace barocline::ocean {

enum class TimeInterpolation : std::uint8_t { linear, next };

/// The keys forcing.*. A field that is not set is searched for in `files`.
struct ForcingConfig {
  io::Setting<std::vector<std::string>> files;
  bool prefers_transports = true;
  io::FieldInput u, v, w;            ///< velocities in m/s, or volume transports in m3/s
  io::FieldInput e3t, e3u, e3v, ssh; ///< in m
  io::FieldInput diffusivity;        ///< in m2/s
  io::FieldInput mixed_layer_depth;  ///< in m
  io::FieldInput temperature;        ///< in degrees Celsius
  io::FieldInput light;              ///< in W/m2
  io::FieldInput salinity, ice;
  io::FieldInput wind;               ///< in m/s
  io::FieldInput stress_x, stress_y; ///< in N/m2
  io::FieldInput damping;
  std::optional<double> interval; ///< in s
  bool repeats = false;
  TimeInterpolation interpolation{};
  io::Setting<bool> is_corrected;
  MissingValuePolicy missing_value_policy{};
  int skipped_columns = 0;

  bool has_wind_stress() const { return !stress_x.is_default || !stress_y.is_default; }
};

io::ParameterGroup<ForcingConfig> make_forcing_parameters();

} // namespace barocline::ocean
