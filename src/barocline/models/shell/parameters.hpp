#pragma once
// The keys of a shell case as plain structs. schema.cpp binds each member to its key and documents
// it. Units are those that `physics.equations` selects: dimensionless, or cgs.

#include <barocline/config/key_origin.hpp>
#include <barocline/io/input/field_input.hpp>
#include <barocline/run/precision.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace barocline::shell {

/// A number without a default, which only some equation sets require.
using OptionalNumber = io::Setting<std::optional<double>>;

enum class Approximation : std::uint8_t { boussinesq, anelastic, anelastic_cgs, general };
enum class VelocityCondition : std::uint8_t { no_slip, stress_free };
enum class ScalarCondition : std::uint8_t { value, gradient };
enum class MagneticCondition : std::uint8_t { insulating, fixed, conducting };
enum class CoreRotation : std::uint8_t { prescribed, free };

/// `time.*`
struct TimeParameters {
  std::optional<double> dt, dt_max;
  double cfl, dt_min;
};

/// `grid.*`
struct GridParameters {
  io::Setting<int> nr;
  int lmax, symmetry;
  io::Setting<std::vector<double>> interfaces, subdomain_weights;
};

/// `domain.*`
struct DomainParameters {
  io::Setting<double> inner_radius;
  double outer_radius;
};

/// `physics.*`
struct PhysicsParameters {
  io::Setting<Approximation> equations;
  io::Setting<bool> rotation, magnetism;
  bool lorentz_force, viscous_heating, ohmic_heating;
  io::Setting<double> gravity_power;
  io::FieldInput stratification;
};

/// `numbers.*`
struct DimensionlessNumbers {
  OptionalNumber ekman, rayleigh;
  io::Setting<double> prandtl, magnetic_prandtl;
};

/// `polytrope.*`
struct PolytropeParameters {
  io::Setting<double> index;
  OptionalNumber scale_heights, mass, inner_density, heat_capacity, angular_velocity;
};

/// `background.*`
struct BackgroundParameters {
  io::FieldInput density, temperature, buoyancy;
  io::Setting<bool> is_cgs;
};

/// `coefficients.*`
struct CoefficientParameters {
  OptionalNumber coriolis, lorentz, viscous_heating, ohmic_heating;
};

/// `heating.*`
struct HeatingParameters {
  io::FieldInput profile;
  OptionalNumber luminosity;
  double relaxation_rate;
  io::FieldInput relaxation_target;
};

/// `diffusion.hyper_*`
struct HyperdiffusionParameters {
  double factor, power;
};

/// `diffusion.<name>` and `diffusion.<name>_profile`
struct DiffusivityParameters {
  OptionalNumber scale;   ///< in cm2 s-1, or in the units of the general equations
  io::FieldInput profile; ///< a dimensionless factor
};

/// The boundary condition of the thermal variable or of another scalar at one wall.
struct ScalarWall {
  ScalarCondition condition;
  io::FieldInput value; ///< the scalar, or its radial derivative
  /// Wall values and gradients of scalars, which are added to `value` with the factors `coupling`.
  io::Setting<std::vector<std::string>> coupled_to;
  io::Setting<std::vector<double>> coupling;

  bool has_fixed_value() const { return condition == ScalarCondition::value; }
  bool is_coupled() const { return !coupled_to->empty(); }
};

/// `inner.*` or `outer.*`
struct WallParameters {
  io::Setting<VelocityCondition> flow;
  ScalarWall thermal;
  io::Setting<MagneticCondition> magnetic;
  io::FieldInput imposed_field; ///< the radial component

  bool is_no_slip() const { return *flow == VelocityCondition::no_slip; }
};

/// `core.*`
struct CoreParameters {
  io::Setting<CoreRotation> rotation;
  io::Setting<double> angular_velocity, density_ratio, conductivity_ratio;
  io::Setting<std::optional<int>> nr;
};

/// The initial condition of the thermal variable or of another scalar.
struct InitialScalar {
  bool conduction;
  io::FieldInput field;
  double noise;
};

/// `scalars.<name>.*`
struct ScalarParameters {
  std::string name;
  io::Setting<double> prandtl, rayleigh;
  io::FieldInput diffusivity_profile, buoyancy, source, stratification;
  bool is_density_weighted;
  ScalarWall inner_wall, outer_wall;
  InitialScalar initial;
};

/// `initial.*`
struct InitialParameters {
  InitialScalar thermal;
  io::Setting<double> magnetic_noise;
  std::int64_t seed;
  io::Setting<std::optional<std::string>> checkpoint;
  std::array<io::FieldInput, 3> velocity, magnetic_field; ///< the r, theta and phi components
};

struct Parameters {
  io::Setting<run::Precision> precision;
  TimeParameters time;
  GridParameters grid;
  DomainParameters domain;
  PhysicsParameters physics;
  DimensionlessNumbers numbers;
  PolytropeParameters polytrope;
  BackgroundParameters background;
  CoefficientParameters coefficients;
  HeatingParameters heating;
  HyperdiffusionParameters hyperdiffusion;
  io::Setting<std::string> benchmark;
  DiffusivityParameters viscosity, thermal_diffusivity, magnetic_diffusivity;
  WallParameters inner_wall, outer_wall;
  CoreParameters core;
  std::vector<ScalarParameters> scalars;
  InitialParameters initial;
  std::optional<std::string> conversion_notes; ///< `rayleigh.notes`
};

} // namespace barocline::shell
