#pragma once
// The keys of the dynamical core. Each process has its own, in its directory below physics/.

#include <barocline/models/les/dynamics/fluxes.hpp>
#include <barocline/models/les/palm/conventions.hpp>
#include <barocline/physics/scalar.hpp>

namespace barocline::les {

struct GridConfig {
  io::Setting<int> nx;
  int ny, nz;
  double lx, ly, lz; ///< m
  std::optional<io::FieldInput> stretch;
  io::Setting<std::optional<std::vector<double>>> centres; ///< m
};

struct ObstacleConfig {
  std::optional<io::FieldInput> height, mask;
  io::Setting<std::optional<std::string>> driver, height_map;
  io::Setting<double> height_map_offset; ///< m
  bool fills_holes;
};

struct SpongeConfig {
  double rate;                               ///< s-1
  io::Setting<std::optional<double>> bottom; ///< m
  io::Setting<bool> acts_on_scalars;
};

/// The choices of advection.momentum and advection.scalars.
enum class AdvectionOrder : std::uint8_t { fifth, second };
enum class ReferenceProfile : std::uint8_t { initial, mean };

struct Config {
  double courant_number, max_dt;  ///< the second in s
  std::optional<double> fixed_dt; ///< s
  io::Setting<std::optional<std::string>> start_date;
  GridConfig grid;
  ObstacleConfig obstacles;
  palm::Conventions conventions;
  AdvectionOrder momentum_order, scalar_order;
  bool is_neutral;
  io::Setting<ReferenceProfile> reference;
  io::Setting<std::optional<double>> reference_theta; ///< K
  double f, f_y, f_x;                                 ///< s-1
  io::FieldInput ug, vg;                              ///< m s-1
  io::FieldInput u_acceleration, v_acceleration;      ///< m s-2
  io::TimeSampling time_sampling;
  SpongeConfig sponge;
  io::Setting<std::optional<std::string>> surface_driver;
  io::Setting<std::optional<double>> driver_density; ///< kg m-3
  std::optional<io::FieldInput> initial_u, initial_v;
  io::FieldInput initial_w;
  bool has_zero_wind_at_surfaces;
  ScalarConfig theta;
  std::vector<ScalarConfig> scalars;
};

io::ParameterGroup<Config> make_parameters();

} // namespace barocline::les
