#pragma once
// The keys of the weather model. docs/reference/keys.md gives their meanings and units.

#include <barocline/config/parameter_group.hpp>
#include <barocline/io/input/field_input.hpp>
#include <barocline/models/weather/boundaries.hpp>
#include <barocline/run/start_date.hpp>

namespace barocline::weather {

struct TimeStepParameters {
  io::Setting<double> courant_number;
  std::optional<double> signal_speed;
  io::Setting<std::optional<double>> fixed_dt;
};

struct BackgroundParameters {
  io::Setting<double> surface_theta, buoyancy_frequency;
  io::Setting<std::optional<std::string>> sounding_path;
  double surface_pressure;
  io::FieldInput u, v;
};

/// The variable that `initial.theta` leaves unchanged.
enum class HeldVariable : std::uint8_t { pressure, density };

struct InitialParameters {
  io::FieldInput theta, density, u, v, w;
  HeldVariable held_variable;
};

struct InflowParameters {
  io::FieldInput mask, u, theta;
};

struct TracerParameters {
  std::string name;
  io::FieldInput initial;
  io::ForcingInput source;
};

enum class Scheme : std::uint8_t { balanced, miniweather };
enum class SideBoundary : std::uint8_t { periodic, wall };
enum class VerticalBoundary : std::uint8_t { wall, leaking_wall };

struct Parameters {
  TimeStepParameters time_step;
  run::StartDate start_date;
  int nx, ny, nz;
  double lx;
  std::optional<double> ly;
  io::Setting<double> lz;
  io::Setting<SideBoundary> boundary_x, boundary_y;
  VerticalBoundary boundary_z;
  BackgroundParameters background;
  InitialParameters initial;
  double viscosity, hyperviscosity;
  Scheme scheme;
  io::FieldInput sponge_rate;
  InflowParameters inflow;
  io::TimeSampling time_sampling;
  io::ForcingInput forcing_u, forcing_v, forcing_w, forcing_theta;
  std::vector<TracerParameters> tracers;
};

io::ParameterGroup<Parameters> make_parameter_group();

} // namespace barocline::weather
