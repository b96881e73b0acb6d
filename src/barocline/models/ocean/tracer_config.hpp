#pragma once

#include <barocline/config/parameter_group.hpp>
#include <barocline/io/input/field_input.hpp>
#include <barocline/models/ocean/biogeochemistry/ecosystem_spec.hpp>

namespace barocline::ocean {

enum class TracerKind : std::uint8_t { passive, age };

/// One table [tracers.<name>]. Concentrations are in `unit`, and the factors depend on t only.
struct TracerConfig {
  std::string name;
  TracerKind kind{};
  std::optional<std::string> unit, long_name;
  io::Setting<int> copy_count;
  io::FieldInput initial, boundary;
  io::FieldInput surface_flux, surface_flux_factor; ///< in `unit` times m/s
  io::FieldInput rivers, rivers_factor;             ///< in `unit` times m/s
  io::FieldInput source, source_factor;             ///< in `unit` per second
  io::FieldInput nudge_to;
  io::FieldInput nudge_rate, nudge_rate_factor; ///< in 1/s
  io::Setting<std::optional<double>> valid_above;
  std::optional<double> decay_time;  ///< in s
  io::Setting<double> sinking_speed; ///< in m/d
  io::Setting<FloorCondition> floor;
  bool repeats = false;
};

io::ParameterGroup<TracerConfig> make_tracer_parameters();

} // namespace barocline::ocean
