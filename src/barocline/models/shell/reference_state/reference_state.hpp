#pragma once

#include <barocline/models/shell/parameters.hpp>
#include <barocline/models/shell/reference_state/logarithmic_profile.hpp>

namespace barocline::shell {

/// The coefficients of a scalar c at one radius, in the equation
///   capacity (Dc/Dt + u_r stratification) = div(capacity diffusivity grad c) + source.
struct ScalarLevel {
  double capacity, diffusivity;
  double buoyancy; ///< outward force per unit volume and unit of the scalar
  double stratification, source;
};

/// The reference state and transport coefficients at radius `r`, in the units of the case.
struct ReferenceLevel {
  double r;
  double density, temperature;
  double log_density_gradient;  ///< d ln(density) / dr
  double log_density_curvature; ///< d^2 ln(density) / dr^2
  double buoyancy;              ///< buoyancy force per unit volume and unit of the thermal variable
  double stratification;        ///< radial gradient of the reference temperature or entropy
  double viscosity, diffusivity, resistivity; ///< kinematic, thermal and magnetic diffusivities
  double heating;                             ///< internal heating rate per unit volume
  std::vector<ScalarLevel> scalars{};         ///< the thermal variable, then the other scalars
};

/// The reference state and the coefficients of the equations in docs/theory/shell.md, in the units
/// of the case.
class ReferenceState {
public:
  /// Throws InputError.
  ReferenceState(const Parameters& parameters, const numerics::PiecewiseChebyshev& basis);

  /// `r` must lie within the shell. Throws InputError if a profile is invalid there.
  ReferenceLevel evaluate_level(double r) const;
  /// The power of the internal heating between radius `r` and the outer wall.
  double integrate_heating_above(double r) const;
  double compute_volume() const;

  const double inner_radius, outer_radius;
  const bool is_boussinesq; ///< whether density and temperature are uniform
  const bool is_cgs, is_magnetic;
  double coriolis = 0;          ///< twice the angular velocity (c1)
  double lorentz = 0;           ///< the magnetic energy density is `lorentz` B^2 / 2 (c2)
  double dissipation = 0;       ///< converts dissipated energy to the units of heat (c3)
  double ohmic_dissipation = 0; ///< the ohmic heating is this times resistivity J^2 (c4)

private:
  struct ScaledProfile {
    io::FieldInput input;
    bool must_be_positive;
    double factor = 1;
  };

  struct ScalarProfiles {
    ScaledProfile diffusivity, buoyancy, stratification, source;
    double outer_buoyancy; ///< from the Rayleigh number
    bool is_density_weighted;
  };

  void set_general_coefficients(const Parameters& parameters,
                                const numerics::PiecewiseChebyshev& basis);
  void set_diffusivity_scales(const Parameters& parameters);
  void set_cgs_coefficients(const Parameters& parameters);
  void set_dimensionless_coefficients(const Parameters& parameters);
  /// The values of the variables r, density and temperature that a profile may use.
  io::FieldInput::Point make_profile_point(double r) const;
  static double evaluate_profile(const ScaledProfile& profile, const io::FieldInput::Point& point);

  double polytropic_index_ = 0;
  double temperature_coefficient_ = 0; ///< c in T / T_outer = 1 + c (1 / r - 1 / r_outer)
  double outer_density_ = 1, outer_temperature_ = 1, outer_buoyancy_ = 0, gravity_power_ = -2;
  /// These replace the polytrope in the general equations.
  std::optional<LogarithmicProfile> density_, temperature_;
  ScaledProfile buoyancy_, stratification_, heating_, viscosity_, diffusivity_, resistivity_;
  std::vector<ScalarProfiles> scalars_;
  std::vector<double> edges_; ///< of the radial subdomains
};

} // namespace barocline::shell
